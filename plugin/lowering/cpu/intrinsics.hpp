#pragma once

#include <string>

namespace llvm {
class CallInst;
}

namespace oxide::lowering::cpu {

/// Spells the call of an NVVM intrinsic as inline PTX, with `$0` for its result, so that one translator serves both.
/// An intrinsic whose name follows no instruction's gives text that the translator refuses.
std::string intrinsic_as_ptx(const llvm::CallInst& call);

}  // namespace oxide::lowering::cpu
