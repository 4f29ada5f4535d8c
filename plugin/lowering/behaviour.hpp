// The proof takes what C++ leaves undefined to give an arbitrary value, but one value. The optimiser would take it for
// whichever suits each use, and so drop a check or a guard that the access then breaks.
#pragma once

namespace llvm {
class BinaryOperator;
class Function;
class Module;
class Value;
}  // namespace llvm

namespace oxide::lowering {

/// Leaves the optimiser nothing to conclude from undefined behaviour, but that the signed arithmetic behind an address
/// or a branch does not overflow, which the proof covers. Locals start as zero and live to the function's end.
void define_behaviour(llvm::Function& function);

/// Shared memory that no code writes is still read, so that all threads see the same in it.
void define_shared_memory(llvm::Module& module);

/// Nothing has checked what a library's `__builtin_assume`, or an attribute such as `assume_aligned`, states.
void erase_assumptions(llvm::Function& function);

/// Division by zero gives the dividend and no remainder, and the lowest number divided by -1 wraps. Returns the result.
llvm::Value* define_division(llvm::BinaryOperator& division);

}  // namespace oxide::lowering
