// Loads that are safe whatever the checks before them find. In an unrolled `in[indices[i]]`, they let all the indices
// be fetched at once.
#pragma once

#include "lowering/check.hpp"

namespace oxide::lowering {

/// For a check that has been shown to pass: marks the load of the argument's element that it guards.
void allow_early_load(const Check& check);

/// Whether the instruction is such a load, from memory that nothing writes. It may move up within its block.
bool may_load_early(const llvm::Instruction& instruction);

}  // namespace oxide::lowering
