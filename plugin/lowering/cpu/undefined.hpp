#pragma once

#include "lowering/cpu/frame.hpp"

namespace oxide::lowering::cpu {

/// `define_behaviour`, with the results that a GPU gives: overflow wraps, shifts are clamped and conversions saturate.
void define_as_on_gpu(llvm::Function& function);

/// The same for one division or shift. Returns its result.
llvm::Value* define_operation(llvm::BinaryOperator& operation);

}  // namespace oxide::lowering::cpu
