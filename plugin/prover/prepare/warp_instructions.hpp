// The warp-wide instructions of NVIDIA's headers (matrix operations, and CUB's fused shuffles), as the convergence that
// they need and the memory that they touch. Their results are arbitrary.
#pragma once

namespace llvm {
class Function;
}

namespace oxide::prover {

void expand_warp_instructions(llvm::Function& function);

}  // namespace oxide::prover
