// Inline PTX of one instruction, as the plain IR or the intrinsic that means the same.
#pragma once

namespace llvm {
class CallBase;
class LoadInst;
}  // namespace llvm

namespace oxide::ir {

/// Replaces the call, or leaves it where there is no equivalent.
void lift_assembly(llvm::CallBase& call);

/// Whether it goes through the read-only cache, which need not see what the kernel writes.
bool may_be_stale(const llvm::LoadInst& load);

}  // namespace oxide::ir
