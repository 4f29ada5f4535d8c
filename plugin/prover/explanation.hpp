// What to tell the user about an attempt: the faults that a witness shows, or else the doubts and their fix.
#pragma once

#include "prover/inference.hpp"
#include "prover/witness/search.hpp"

namespace oxide::prover {

class Explanation {
 public:
  Explanation(const Kernel& kernel, Inference& inference) : kernel_(kernel), inference_(inference) {}

  std::vector<Finding> of_failure(Model& failed);
  /// For a plain kernel, which has no launcher to enforce what its proof assumed.
  std::vector<Finding> of_clauses(Model& proof);
  /// A checked subscript that is bound to trap. The review may add clauses to the proof.
  std::vector<Finding> of_checked_subscripts(Model& proof);

 private:
  std::optional<Witness> find_witness(Model& model, const Doubt& doubt);
  std::vector<Finding> find_faults(Model& model);

  const Kernel& kernel_;
  Inference& inference_;
  /// Made on first need, since most kernels have no doubts.
  std::optional<WitnessSearch> search_;
};

}  // namespace oxide::prover
