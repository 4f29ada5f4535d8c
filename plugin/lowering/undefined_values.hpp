// The proof takes an undefined value to be arbitrary, but one value. The optimiser would take it for any that suits.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace oxide::lowering {

/// In a flattened kernel: locals live to its end and start as zero, and a shift or conversion that is out of range
/// gives some one value. So no check can disagree with the access that it guards.
void fix_undefined_values(llvm::Function& function);

}  // namespace oxide::lowering
