// The instructions that the hardware allows only in certain orders come in those orders, on every path.
#pragma once

#include "prover/checks/phases.hpp"

namespace oxide::prover {

/// Adds to the model's doubts.
void check_sequences(Model& model, const Lanes& lanes, const Barriers& barriers, const Phases& phases);

}  // namespace oxide::prover
