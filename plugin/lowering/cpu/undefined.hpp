#pragma once

#include "lowering/cpu/frame.hpp"

namespace oxide::lowering::cpu {

/// Gives what C++ leaves undefined a result, as a GPU does: overflow wraps, division by zero does not stop the
/// process, conversions saturate and locals start as zero. So no check can disagree with the access that it guards.
void define_behaviour(llvm::Function& function);

/// The same for one division or shift.
void define_operands(llvm::BinaryOperator& operation);

}  // namespace oxide::lowering::cpu
