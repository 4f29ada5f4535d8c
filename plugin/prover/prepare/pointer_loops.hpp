// Loops that a pointer counts.
#pragma once

namespace llvm {
class Function;
}

namespace oxide::prover {

/// Clang sets up an array with a pointer that runs to its end. As a count of bytes, that loop is like any other.
void count_pointer_loops(llvm::Function& function);

}  // namespace oxide::prover
