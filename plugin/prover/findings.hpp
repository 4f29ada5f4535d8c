// Doubts and witnesses in words.
#pragma once

#include "prover/model/doubt.hpp"
#include "prover/model/kernel.hpp"
#include "prover/witness/witness.hpp"

namespace oxide::prover {

Finding describe_doubt(const Kernel& kernel, const Doubt& doubt);
Finding describe_fault(const Kernel& kernel, const Doubt& doubt, const Witness& witness);

}  // namespace oxide::prover
