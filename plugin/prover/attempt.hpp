// One attempt at a proof, under given hypotheses.
#pragma once

#include <memory>

#include "prover/model/model.hpp"

namespace oxide::prover {

enum class Thoroughness { FirstDoubt, AllDoubts };

/// The model, with the doubts that are left and the assumptions that were made.
std::unique_ptr<Model> attempt_proof(const Kernel& kernel, Hypotheses hypotheses, Resources& resources,
                                     Thoroughness thoroughness);

}  // namespace oxide::prover
