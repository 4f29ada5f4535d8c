// The functions of libdevice that the C library has too, where they are much faster.
#pragma once

#include "lowering/cpu/frame.hpp"

namespace oxide::lowering::cpu {

/// Before inlining: drops their bodies, and answers the questions that the rest of libdevice asks about its target.
void prepare_libdevice(llvm::Module& module);

/// The C library's counterpart of the call, or null.
llvm::Value* call_libm(Builder& builder, llvm::CallInst& call);

}  // namespace oxide::lowering::cpu
