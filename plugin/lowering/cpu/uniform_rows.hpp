// Lets the loop over a row of threads be vectorised, though each thread has guards and bounds checks.
#pragma once

namespace llvm {
class Function;
}

namespace oxide::lowering::cpu {

/// `row` is one loop over as many threads as its last argument says, with the kernel inlined and its invariants
/// hoisted.
///
/// A comparison of values that are linear in the thread's index, and do not wrap, is the same for the whole row if it
/// is the same at both ends. The function tests that first, and then runs a loop that compares nothing. For any other
/// row it calls a copy of itself as it was.
void specialize_uniform_rows(llvm::Function& row);

}  // namespace oxide::lowering::cpu
