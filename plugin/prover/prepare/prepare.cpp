#include "prover/prepare/prepare.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "ir/builder.hpp"
#include "ir/operations.hpp"
#include "prover/prepare/bit_fields.hpp"
#include "prover/prepare/locals.hpp"
#include "prover/prepare/pointer_loops.hpp"
#include "prover/prepare/probes.hpp"
#include "prover/prepare/recurrence.hpp"
#include "prover/prepare/unroll.hpp"
#include "prover/prepare/waits.hpp"
#include "prover/prepare/warp_instructions.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;
using ir::Op;

/// A load stays even if nothing uses it, since it can still race.
void remove_unused_values(Function& function) {
  for (BasicBlock* block : post_order(&function)) {
    for (Instruction& instruction : make_early_inc_range(reverse(*block))) {
      if (!isa<LoadInst>(instruction) && !instruction.getType()->isVoidTy() && isInstructionTriviallyDead(&instruction))
        instruction.eraseFromParent();
    }
  }
}

/// Clang does not know that a failed `assert` never returns.
void end_blocks_at_traps(Function& function) {
  for (BasicBlock& block : function) {
    const auto trap = find_if(block, [](const Instruction& step) {
      return isa<CallBase>(step) && ir::classify(cast<CallBase>(step)).op == Op::Trap;
    });
    if (trap != block.end()) changeToUnreachable(trap->getNextNode());
  }
  EliminateUnreachableBlocks(function);
}

void assume_no_division_by_zero(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    if (!instruction.isIntDivRem() || isa<Constant>(instruction.getOperand(1)) || !instruction.getType()->isIntegerTy())
      continue;
    ir::Replacer build(instruction);
    build.CreateAssumption(build.CreateIsNotNull(instruction.getOperand(1)));
  }
}

}  // namespace

std::optional<ir::FlattenFailure> prepare(const Task& task, DimensionsRead& read) {
  Function& function = task.function;
  const auto probe = [&](Function& flat) { probe_arrays(flat, task.dialect); };
  if (auto failure = ir::flatten(function, {make_uninitialised_arbitrary, probe})) return failure;
  ir::normalize(function);
  end_blocks_at_traps(function);
  expand_warp_instructions(function);
  forward_bit_fields(function);
  remove_unused_values(function);
  read = read_dimensions(task);
  ir::fold_constants(function);
  merge_waits(function);
  probe_loop_variables(function);
  count_pointer_loops(function);
  unroll_short_loops(function);
  remove_unused_values(function);
  copy_changed_parameters(function);
  if (task.dialect == Dialect::PlainCuda) assume_no_division_by_zero(function);

  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  const auto outermost_first = loops.getLoopsInPreorder();
  for (const Loop* loop : reverse(outermost_first)) hoist_addends(*loop);
  return std::nullopt;
}

}  // namespace oxide::prover
