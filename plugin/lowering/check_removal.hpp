// Takes checks out of the paths that run most.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace oxide::lowering {

/// Erases the checks that guards and constant ranges prove. Then gives each loop nest with checks a copy without them,
/// which one test before the nest picks if no pass could fail. Otherwise the nest runs as written.
void remove_checks(llvm::Function& function);

}  // namespace oxide::lowering
