// Locals and parameters as each thread really has them.
#pragma once

namespace llvm {
class Function;
}

namespace oxide::prover {

/// Promotion would give a variable that is read before it is set whichever value suits it.
void make_uninitialised_arbitrary(llvm::Function& function);

/// Each thread has its own copy of a parameter that it changes.
void copy_changed_parameters(llvm::Function& function);

}  // namespace oxide::prover
