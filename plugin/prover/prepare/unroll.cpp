#include "prover/prepare/unroll.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "ir/flatten.hpp"
#include "ir/operations.hpp"
#include "prover/arithmetic/interval.hpp"
#include "prover/prepare/constant_loop.hpp"
#include "prover/prepare/recurrence.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;

constexpr unsigned kMaxTripsWithoutClosedForm = 33;
constexpr unsigned kMaxTrips = 8;
constexpr unsigned kMaxUnrolledSize = 6000;
constexpr unsigned kMaxRounds = 6;

/// A small table of indices or pointers, which constant subscripts would let into registers.
bool touches_index_table(const Instruction& instruction) {
  const Value* pointer = getLoadStorePointerOperand(&instruction);
  if (!pointer || !getLoadStoreType(&instruction)->isIntOrPtrTy()) return false;
  const Value* object = getUnderlyingObject(pointer);
  const auto* argument = dyn_cast<Argument>(object);
  return (isa<AllocaInst>(object) || (argument && argument->hasByValAttr())) &&
         pointer->stripInBoundsConstantOffsets() != object;
}

/// Whether the prover counts or matches up this operation, which it can only do one copy at a time.
bool is_counted(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  if (!call || ir::is_trusted(instruction)) return false;
  const ir::Op op = ir::classify(*call).op;
  return op == ir::Op::CopyAsyncCommit || op == ir::Op::AsyncCommit || op == ir::Op::TmaLoad;
}

unsigned most_trips_worth_unrolling(const Loop& loop, ConstantLoop& run) {
  for (const auto& [phi, value] : run.take_used_variables()) {
    if (!match_progression(*cast<PHINode>(phi), loop)) return kMaxTripsWithoutClosedForm;
  }
  unsigned trips = 1;
  for (PHINode& phi : loop.getHeader()->phis()) {
    if (run.value_of(&phi) && match_scaling(phi, loop)) return kMaxTripsWithoutClosedForm;
    // An index that the outer loop carries on with has a closed form there once its steps stand in a row.
    if (loop.getParentLoop() && !run.value_of(&phi) && match_progression(phi, loop) && is_used_after(phi, loop))
      trips = kMaxTrips;
  }
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& instruction : *block) {
      const bool shifts_by_counter =
          instruction.isShift() && !isa<Constant>(instruction.getOperand(1)) && run.value_of(instruction.getOperand(1));
      if (shifts_by_counter && loop.isInnermost()) return kMaxTripsWithoutClosedForm / 2;
      if (shifts_by_counter || touches_index_table(instruction) || is_counted(instruction)) trips = kMaxTrips;
    }
  }
  return trips;
}

/// How many copies of the loop it takes to reach its end, or 0 if it should stay.
unsigned copies_to_make(const Loop& loop, const DominatorTree& dominators) {
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  for (BasicBlock* block : exiting) {
    const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    if (!branch || !dominators.dominates(block, loop.getLoopLatch())) continue;
    ConstantLoop run(loop);
    if (!run.value_of(branch->getCondition())) continue;
    const unsigned most = most_trips_worth_unrolling(loop, run);
    for (unsigned trips = 0; trips <= most; ++trips, run.advance()) {
      const ConstantInt* taken = run.value_of(branch->getCondition());
      if (!taken) break;
      if (!loop.contains(branch->getSuccessor(taken->isOne() ? 0 : 1))) return trips + 1;
    }
  }
  return 0;
}

/// Puts a copy of the loop between `entry` and the header, and gives the copy's latch.
BasicBlock* peel(const Loop& loop, BasicBlock* entry, BasicBlock* latch) {
  BasicBlock* header = loop.getHeader();
  ValueToValueMapTy map;
  SmallVector<BasicBlock*> copies;
  for (BasicBlock* block : loop.blocks()) {
    copies.push_back(CloneBasicBlock(block, map, ".", header->getParent()));
    copies.back()->moveBefore(header);
    map[block] = copies.back();
  }
  for (PHINode& phi : header->phis()) {
    auto* copy = cast<PHINode>(map[&phi]);
    map[&phi] = phi.getIncomingValueForBlock(entry);
    copy->eraseFromParent();
  }
  remapInstructionsInBlocks(copies, map);
  const auto copy_of = [&](Value* value) { return map.count(value) != 0 ? static_cast<Value*>(map[value]) : value; };
  auto* first = cast<BasicBlock>(map[header]);
  auto* last = cast<BasicBlock>(map[latch]);
  for (BasicBlock* block : loop.blocks()) {
    for (BasicBlock* next : successors(block)) {
      if (loop.contains(next)) continue;
      for (PHINode& phi : next->phis())
        phi.addIncoming(copy_of(phi.getIncomingValueForBlock(block)), cast<BasicBlock>(map[block]));
    }
  }
  for (PHINode& phi : header->phis()) {
    phi.setIncomingValueForBlock(entry, copy_of(phi.getIncomingValueForBlock(latch)));
    phi.replaceIncomingBlockWith(entry, last);
  }
  last->getTerminator()->replaceSuccessorWith(first, header);
  entry->getTerminator()->replaceSuccessorWith(header, first);
  return last;
}

unsigned size_of(const Loop& loop) {
  unsigned size = 0;
  for (const BasicBlock* block : loop.blocks()) size += block->size();
  return size;
}

/// Inner loops first. A loop that holds a chosen one waits for the next round, since its blocks are about to change.
bool choose(const Loop& loop, const DominatorTree& dominators, SmallVector<std::pair<const Loop*, unsigned>>& chosen) {
  bool holds_chosen = false;
  for (const Loop* inner : loop) holds_chosen |= choose(*inner, dominators, chosen);
  const unsigned copies = holds_chosen ? 0 : copies_to_make(loop, dominators);
  if (copies == 0 || (copies - 1) * size_of(loop) > kMaxUnrolledSize) return holds_chosen;
  chosen.emplace_back(&loop, copies);
  return true;
}

}  // namespace

void unroll_short_loops(Function& function) {
  for (unsigned round = 0;; ++round) {
    for (BasicBlock& block : make_early_inc_range(function)) MergeBlockIntoPredecessor(&block);
    DominatorTree dominators(function);
    LoopInfo loops(dominators);
    for (Loop* loop : SmallVector<Loop*>(loops.begin(), loops.end()))
      simplifyLoop(loop, &dominators, &loops, nullptr, nullptr, nullptr, false);
    for (Loop* loop : loops) formLCSSARecursively(*loop, dominators, &loops, nullptr);
    for (const Loop* loop : loops.getLoopsInPreorder()) {
      if (!loop->isLoopSimplifyForm()) throw TooComplex("it jumps into a loop");
    }
    SmallVector<std::pair<const Loop*, unsigned>> chosen;
    if (round < kMaxRounds && function.getInstructionCount() < ir::kMaxInstructions / 4) {
      for (const Loop* loop : loops) choose(*loop, dominators, chosen);
    }
    if (chosen.empty()) return;
    for (const auto& [loop, copies] : chosen) {
      BasicBlock* entry = loop->getLoopPreheader();
      BasicBlock* latch = loop->getLoopLatch();
      for (unsigned copy = 0; copy < copies; ++copy) entry = peel(*loop, entry, latch);
    }
    ir::fold_constants(function);
    ir::split_aggregates(function);
    ir::fold_constants(function);
  }
}

}  // namespace oxide::prover
