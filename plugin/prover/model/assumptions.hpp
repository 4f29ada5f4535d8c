// Conditions on the launch under which something holds in every thread: the clauses of the inferred contract.
#pragma once

#include "prover/model/facts.hpp"
#include "prover/model/launch.hpp"

namespace oxide::prover {

struct Assumption {
  manifest::Clause clause;
  Formula formula;
  const llvm::Instruction* site = nullptr;
  /// Whether a correct program may well break it, so that it should stay only if the proof needs it.
  bool is_tentative = false;
};

class Assumptions {
 public:
  Assumptions(const Hypotheses& hypotheses, Launch& launch, Terms& terms, Facts& facts)
      : hypotheses_(hypotheses), launch_(launch), terms_(terms), facts_(facts) {}

  /// Tries to add clauses under which the polynomial is at most `limit` at the site, in every thread.
  bool bound(Site site, const Polynomial& value, Int limit, const std::string& reason, bool is_tentative);
  /// What `bound` would add, or false.
  Formula condition_for(Site site, const Polynomial& value, Int limit);
  /// As `bound`, but only if the clause would refuse no launch in which every thread keeps to the limit.
  bool bound_closely(Site site, const Polynomial& value, Int limit, const std::string& reason);
  /// Tries to add a condition on the launch alone, which then also serves as a fact.
  bool require(Site site, const Formula& condition, const std::string& reason, bool is_tentative);

  const std::vector<Assumption>& made() const { return made_; }

 private:
  /// That the launch does not reach the site, as far as conditions on the launch alone tell.
  Formula is_skipped(Site site) const;
  bool add(Site site, const std::vector<Formula>& conditions, const std::string& reason, bool is_tentative);
  std::optional<bool> holds_at_size(const Formula& condition, Int argument, Int blocks) const;

  const Hypotheses& hypotheses_;
  Launch& launch_;
  Terms& terms_;
  Facts& facts_;
  std::vector<Assumption> made_;
};

}  // namespace oxide::prover
