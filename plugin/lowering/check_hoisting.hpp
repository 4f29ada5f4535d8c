// Moves checks up to earlier ones. A check's branch between two loads makes the second wait for the first.
#pragma once

#include "lowering/check.hpp"

namespace llvm {
class DominatorTree;
}  // namespace llvm

namespace oxide::lowering {

/// Whether a later check may run before this instruction. It may pass plain loads and stores: it would have run anyway,
/// and a trap ends the context.
bool lets_checks_pass(const llvm::Instruction& instruction);

/// Moves the arithmetic behind the check's operands above `anchor`, which dominates the check. Fails if they rest on a
/// call, a phi or an unsafe load below the anchor.
bool hoist_operands(const Check& check, llvm::Instruction& anchor, const llvm::DominatorTree& dominators);

/// Lifts checks out of short conditional code, which ptxas can then predicate: `if (g) { check(c); ... }` becomes
/// `check(!g || c); if (g) { ... }`. Checks keep their order.
void hoist_checks(llvm::Function& function, const llvm::DominatorTree& dominators);

}  // namespace oxide::lowering
