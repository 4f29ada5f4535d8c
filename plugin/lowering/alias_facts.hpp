// The launcher refuses a written slice that overlaps another. This tells the optimiser.
#pragma once

namespace llvm {
class Function;
class Instruction;
}  // namespace llvm

namespace oxide::manifest {
struct Kernel;
}  // namespace oxide::manifest

namespace oxide::lowering {

/// Puts each slice's accesses in an alias scope of their own, and marks the loads from read-only slices as invariant.
/// Barriers are in no scope, so no access to a written slice moves across one. Runs after `expose_arguments` and SROA.
void add_alias_facts(llvm::Function& function, const manifest::Kernel& kernel);

/// Whether `add_alias_facts` found that the instruction reaches only slices.
bool is_slice_access(const llvm::Instruction& instruction);

}  // namespace oxide::lowering
