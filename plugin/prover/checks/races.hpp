// No two threads reach one byte, one of them writing, with nothing to order them.
#pragma once

#include "prover/checks/phases.hpp"

namespace oxide::prover {

/// Adds to the model's doubts. With `stop_at_first`, at most one.
void check_races(Model& model, Uniformity& uniformity, const Barriers& barriers, const Phases& phases,
                 bool stop_at_first);

}  // namespace oxide::prover
