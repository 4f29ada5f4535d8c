// Tells the optimiser what the launcher guarantees. Each function takes a flattened kernel.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace oxide::manifest {
struct Kernel;
}  // namespace oxide::manifest

namespace oxide::lowering {

/// Reads each thread and block index and size once, at the entry, as a constant or with its range.
void apply_launch_shape(llvm::Function& function, const manifest::Kernel& kernel);

/// Assumes those clauses of the contract that compare names and numbers, or test a remainder.
void assume_clauses(llvm::Function& function, const manifest::Kernel& kernel);

}  // namespace oxide::lowering
