// Turns the device library's markers into checks, or into nothing.
#pragma once

namespace llvm {
class Module;
}  // namespace llvm

namespace oxide::lowering {

/// Inlines the device library into all its callers, and then replaces each marker, and each trap of the library's.
/// A check gets the line of the innermost code around it that is not the library's.
void replace_markers(llvm::Module& module);

}  // namespace oxide::lowering
