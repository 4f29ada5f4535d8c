// Attempts under different hypotheses, to find the ones with which a proof goes through.
#pragma once

#include "prover/attempt.hpp"

namespace oxide::prover {

/// Null where nothing was found.
using Attempt = std::unique_ptr<Model>;

/// Whether the kernel's own `expects`, `assert` or `__builtin_assume` rule out the launch, which then proves anything.
bool is_contradictory(Model& model);

/// The check at which an attempt left its first doubt, in the order in which they run.
enum class Stage { Convergence, Bounds, SharedRaces, GlobalRaces };
Stage stage_of(const Model& failed);

/// What an attempt assumed, without the clauses that others imply.
struct Clauses {
  std::vector<Premise> premises;
  std::vector<manifest::Clause> assumed;

  bool is_empty() const { return premises.empty() && assumed.empty(); }
  /// For the contract.
  std::vector<manifest::Clause> all() const;
};
Clauses clauses_of(const Model& model);

class Inference {
 public:
  /// In steps of the simplex, for each search after the first attempt.
  static constexpr std::uint64_t kLaterWork = 8'000'000;

  explicit Inference(const Kernel& kernel) : kernel_(kernel) {}

  /// Throws `TooComplex`, where the later searches give null.
  Attempt first_attempt();
  Attempt try_attempt(const Hypotheses& hypotheses, Thoroughness thoroughness);

  /// A proof with as few of the usual premises as it needs.
  Attempt add_usual_premises(Model& failed);
  /// Unsigned arithmetic may be meant to wrap, so a clause against that stays only where the proof needs it.
  Attempt drop_needless_clauses(Attempt proof);
  /// An attempt with a shape in which the proof goes through or, failing that, gets further.
  Attempt find_block_shape(Model& failed);
  /// A proof with guessed conditions on the arguments.
  Attempt find_conditions(Model& failed);

  /// Gives the next search so much work, whatever the last one left.
  void allow(std::uint64_t work);

 private:
  Attempt try_proof(const Hypotheses& hypotheses);

  const Kernel& kernel_;
  Resources resources_;
};

}  // namespace oxide::prover
