// Looks for a launch in which a doubt is a fault, by trying small sizes.
#pragma once

#include "prover/model/model.hpp"
#include "prover/witness/program.hpp"
#include "prover/witness/witness.hpp"

namespace oxide::prover {

/// The arguments in a doubted address that nothing tests or divides by: pitches and offsets, which the caller is
/// trusted to make large enough. A collision that needs a small one is a missing fact, not a fault.
AtomSet untested_strides(Model& model, const Doubt& doubt);

class WitnessSearch {
 public:
  explicit WitnessSearch(const Kernel& kernel) : kernel_(kernel), program_(kernel) {}

  std::optional<Witness> find(Model& model, const Doubt& doubt);

 private:
  const Kernel& kernel_;
  Program program_;
  /// For all of a kernel's doubts together.
  std::int64_t steps_left_ = 10'000'000;
};

}  // namespace oxide::prover
