// PTX that touches no memory, as plain IR.
#pragma once

#include "lowering/cpu/frame.hpp"

namespace oxide::lowering::cpu {

/// Replaces a call of inline PTX, or of an NVVM intrinsic that stands for one instruction. Says whether it could.
bool translate_assembly(Builder& builder, llvm::CallInst& call);

}  // namespace oxide::lowering::cpu
