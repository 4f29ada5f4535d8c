// Inline PTX of one instruction, as the plain IR or the intrinsic that means the same.
#pragma once

namespace llvm {
class CallBase;
}

namespace oxide::ir {

/// Replaces the call, or leaves it where there is no equivalent.
void lift_assembly(llvm::CallBase& call);

}  // namespace oxide::ir
