// Lets neighbouring checks share one branch, so that the loads between them are issued together.
#pragma once

#include <vector>

#include "lowering/check.hpp"

namespace oxide::lowering {

/// Checks of one block, in order, whose operands are all ready where the first one stands.
using CheckGroup = std::vector<Check>;

/// Erases the checks that have passed or that repeat an earlier one, and puts each of the others in a group.
std::vector<CheckGroup> group_checks(llvm::Function& function);

/// Whether all checks of the group pass, computed before its first.
llvm::Value* emit_condition(const CheckGroup& group);

}  // namespace oxide::lowering
