// PTX's floating-point instructions and conversions.
#pragma once

#include "ir/ptx.hpp"
#include "lowering/cpu/frame.hpp"

namespace oxide::lowering::cpu {

// Each gives null for an instruction that it does not know.
llvm::Value* float_arithmetic(Builder& builder, const ir::PtxInstruction& ptx, llvm::ArrayRef<llvm::Value*> operands);
llvm::Value* float_comparison(Builder& builder, llvm::StringRef relation, llvm::Value* a, llvm::Value* b);

/// `cvt`, whose last two words are the types.
llvm::Value* conversion(Builder& builder, const ir::PtxInstruction& ptx, llvm::Value* value, llvm::Type* type);

/// Defines the conversions to bfloat that code generation calls, and that g++ 12's library lacks.
void define_bfloat_conversions(llvm::Module& module);

}  // namespace oxide::lowering::cpu
