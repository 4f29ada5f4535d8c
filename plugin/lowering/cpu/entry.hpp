// How a thread gets into a kernel, and into the functions that stay calls.
#pragma once

#include "lowering/cpu/frame.hpp"

namespace oxide::lowering::cpu {

/// Moves the kernel's code to a function of the thread's state, the packed arguments and the thread's index.
Frame enter_kernel(llvm::Function& kernel, Sites& sites);

/// For a function that is recursive, or called through a pointer.
Frame enter_function(llvm::Function& function, Sites& sites);

/// Lets the function that is called here find the thread.
void hand_over_thread(Builder& before_call);

/// Traps where a recursion would run out of stack.
void guard_stack(Frame& frame);

/// `abi::KernelCode::run_thread` and `run_block`.
llvm::Function* make_thread_entry(const Frame& kernel);
llvm::Function* make_block_entry(const Frame& kernel);

}  // namespace oxide::lowering::cpu
