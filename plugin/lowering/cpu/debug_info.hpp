// What a debugger needs to show a kernel's variables.
#pragma once

#include "lowering/cpu/frame.hpp"

namespace oxide::lowering::cpu {

/// Keeps the user's variables in memory, however often it is called, until `unpin_variables`.
void pin_variables(llvm::Function& function, const Sites& sites);
void unpin_variables(llvm::Module& module);

/// Declares a shared or device variable as a local of the function, which lies at this address.
void show_variable(Builder& builder, const llvm::GlobalVariable& variable, llvm::Value* address);

/// Declares `threadIdx`, `blockIdx`, `blockDim` and `gridDim`.
void show_launch(Frame& frame);

/// Drops the descriptions of variables that no longer have one address, which would hide the locals.
void finish_debug_info(llvm::Module& module);

}  // namespace oxide::lowering::cpu
