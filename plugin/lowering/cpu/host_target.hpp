// This machine as LLVM's target.
#pragma once

namespace llvm {
class Module;
}

namespace oxide::lowering::cpu {

/// Sets the triple and the data layout.
void set_host_target(llvm::Module& module);

/// Inlines what the library marks as always inlined.
void inline_library_calls(llvm::Module& module);

void remove_unused(llvm::Module& module);
void optimize(llvm::Module& module);

}  // namespace oxide::lowering::cpu
