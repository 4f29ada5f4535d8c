// What is known at each point of a kernel, and the questions that can be asked there.
#pragma once

#include <deque>

#include "prover/arithmetic/solver.hpp"
#include "prover/model/control.hpp"

namespace oxide::prover {

/// One link of a list, which shares its tail with the points that dominate it.
struct Fact {
  enum class Kind {
    Branch,
    /// A check has passed. There can be very many of these.
    Check,
    /// The user said so, or the contract does.
    Assumed,
  };

  Formula formula;
  Kind kind = Kind::Branch;
  const Fact* older = nullptr;
  /// The nearest older link that is no check.
  const Fact* older_condition = nullptr;
};

/// A point in one thread's run.
struct Site {
  const llvm::Instruction* instruction = nullptr;
  const Fact* facts = nullptr;
};

class Facts {
 public:
  Facts(const Control& control, const Terms& terms, Solver& solver)
      : control_(control), terms_(terms), solver_(solver) {}

  const Fact* extend(const Fact* older, const Formula& formula, Fact::Kind kind);
  void add_everywhere(const Formula& formula);
  const std::vector<Formula>& everywhere() const { return everywhere_; }

  void set_before(const llvm::Instruction& instruction, const Fact* facts) { before_[&instruction] = facts; }
  Site at(const llvm::Instruction& instruction) const { return {&instruction, before_.lookup(&instruction)}; }

  /// The facts at a site that may bear on these atoms, newest first. With `all_branches`, also those that only say
  /// whether the site is reached.
  std::vector<Formula> relevant(Site site, llvm::ArrayRef<AtomId> atoms, bool all_branches) const;
  /// Whether one of the relevant facts is known only because a check has passed.
  static bool is_from_check(Site site, const Formula& formula);
  /// Appends the definitions of all the atoms that the facts mention.
  void add_definitions(std::vector<Formula>& facts) const;

  /// The query whose refutation shows that `goal` holds at the site.
  Query counterexample(Site site, const Formula& goal, bool all_branches = true) const;
  bool proves(Site site, const Formula& goal, Effort effort);

 private:
  const Control& control_;
  const Terms& terms_;
  Solver& solver_;
  std::deque<Fact> links_;
  std::vector<Formula> everywhere_;
  llvm::DenseMap<const llvm::Instruction*, const Fact*> before_;
};

}  // namespace oxide::prover
