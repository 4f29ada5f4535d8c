// How a thread gets into a kernel, and into the functions that stay calls.
#pragma once

#include "lowering/cpu/frame.hpp"

namespace oxide::lowering::cpu {

/// Moves the kernel's code to a function of the thread's state, the packed arguments and the thread's index.
Frame enter_kernel(llvm::Function& kernel, Sites& sites);

/// Gives a function that is recursive, or called through a pointer, the thread's state as its last parameter.
Frame enter_function(llvm::Function& function, Sites& sites);

/// Adds that argument to a call of such a function.
void hand_over_thread(Builder& builder, llvm::CallInst& call);

/// Traps where a recursion would run out of stack.
void guard_stack(Frame& frame);

/// `abi::KernelCode::run_thread`.
llvm::Function* make_thread_entry(llvm::Function& kernel);

/// Runs the threads along x. After the state and the arguments, it takes y, z and the number of threads.
llvm::Function* make_row(llvm::Function& kernel);

/// `abi::KernelCode::run_block`.
llvm::Function* make_block_entry(llvm::Function& row);

}  // namespace oxide::lowering::cpu
