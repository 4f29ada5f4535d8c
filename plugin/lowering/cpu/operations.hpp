#pragma once

#include "lowering/cpu/frame.hpp"

namespace oxide::lowering::cpu {

/// Gives each of these calls its implementation on the CPU, or notes in the frame that there is none.
/// The operations that only order memory, or only inform the prover, leave no code unless `sanitize` is set.
void lower_operations(Frame& frame, llvm::ArrayRef<llvm::CallInst*> calls, bool sanitize);

}  // namespace oxide::lowering::cpu
