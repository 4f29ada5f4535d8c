// PTX's integer and bitwise instructions.
#pragma once

#include "ir/ptx.hpp"
#include "lowering/cpu/frame.hpp"

namespace oxide::lowering::cpu {

// Each gives null for an instruction that it does not know.
llvm::Value* integer_arithmetic(Builder& builder, const ir::PtxInstruction& ptx, llvm::ArrayRef<llvm::Value*> operands);
llvm::Value* integer_comparison(Builder& builder, const ir::PtxInstruction& ptx, llvm::Value* a, llvm::Value* b);

}  // namespace oxide::lowering::cpu
