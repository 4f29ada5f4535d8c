// This machine as LLVM's target.
#pragma once

namespace llvm {
class Module;
}

namespace oxide::lowering::cpu {

/// Sets the triple and the data layout, and drops each function's own target.
void set_host_target(llvm::Module& module);

/// Inlines what the library marks as always inlined.
void inline_library_calls(llvm::Module& module);

void remove_unused(llvm::Module& module);

/// Inlines kernels into their entries, and moves what all threads compute alike out of the loops over them.
void hoist_invariants(llvm::Module& module);

void optimize(llvm::Module& module);

}  // namespace oxide::lowering::cpu
