#include "lowering/check_hoisting.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

#include "lowering/early_loads.hpp"

namespace oxide::lowering {

using namespace llvm;

namespace {

constexpr unsigned kMaxDepth = 12;
/// Of the conditional code that a check may leave or pass.
constexpr std::size_t kMaxInstructions = 96;

bool hoist(Value* value, Instruction& anchor, const DominatorTree& dominators, unsigned depth) {
  if (dominators.dominates(value, &anchor)) return true;
  auto& instruction = *cast<Instruction>(value);
  const auto hoist_operand = [&](Value* operand) { return hoist(operand, anchor, dominators, depth + 1); };
  const bool is_movable = instruction.mayReadFromMemory()
                              ? may_load_early(instruction) && instruction.getParent() == anchor.getParent()
                              : isSafeToSpeculativelyExecute(&instruction);
  if (depth == kMaxDepth || !is_movable || !all_of(instruction.operand_values(), hoist_operand)) return false;
  if (instruction.getParent() != anchor.getParent()) instruction.dropUBImplyingAttrsAndMetadata();
  instruction.moveBefore(anchor.getIterator());
  return true;
}

struct Conditional {
  SmallVector<BasicBlock*, 8> blocks;
  BasicBlock* join = nullptr;
};

/// The blocks between `head` and the place where its two ways meet again, if they are few, and hold no loop, no exit
/// and nothing that checks may not pass.
std::optional<Conditional> conditional_after(BasicBlock& head) {
  if (!isa<BranchInst>(head.getTerminator())) return std::nullopt;
  Conditional result;
  std::size_t size = 0;
  SmallSetVector<BasicBlock*, 4> frontier(succ_begin(&head), succ_end(&head));
  const auto is_ready = [&](BasicBlock* block) {
    return block != &head && all_of(predecessors(block), [&](BasicBlock* from) {
             return from == &head || is_contained(result.blocks, from);
           });
  };
  while (frontier.size() > 1) {
    const auto* next = find_if(frontier, is_ready);
    if (next == frontier.end()) return std::nullopt;
    BasicBlock* block = *next;
    size += block->size();
    if (size > kMaxInstructions || !isa<BranchInst>(block->getTerminator()) || !all_of(*block, lets_checks_pass)) {
      return std::nullopt;
    }
    result.blocks.push_back(block);
    frontier.remove(block);
    frontier.insert_range(successors(block));
  }
  // If other ways lead there too, this is the last part of a larger conditional.
  if (is_ready(frontier.front())) result.join = frontier.front();
  return result;
}

/// Moves the checks that `block` begins with to the end of `head`, to be made only if `skipped` is false.
void lift(BasicBlock& block, BasicBlock& head, function_ref<Value*(IRBuilder<>&)> skipped,
          const DominatorTree& dominators) {
  Instruction& end = *head.getTerminator();
  IRBuilder<> builder(&end);
  for (const Check& check : checks_in(&block)) {
    if (!all_of(make_range(block.begin(), check.call().getIterator()), lets_checks_pass) ||
        !hoist_operands(check, end, dominators)) {
      return;
    }
    if (skipped) {
      check.call().setArgOperand(Check::kCondition,
                                 builder.CreateLogicalOr(skipped(builder), check[Check::kCondition]));
    }
    check.call().moveBefore(end.getIterator());
  }
}

bool is_worth_predicating(const Conditional& conditional) {
  const auto loads = [](BasicBlock* block) { return block && any_of(*block, IsaPred<LoadInst>); };
  // The guard round a whole kernel costs nothing where it is.
  if (conditional.join && isa<ReturnInst>(conditional.join->front())) return false;
  return loads(conditional.join) || any_of(conditional.blocks, loads);
}

}  // namespace

bool lets_checks_pass(const Instruction& instruction) {
  if (isa<CallBase>(instruction)) return Check::is_one(instruction) || !instruction.mayHaveSideEffects();
  return !instruction.isVolatile() && !instruction.isAtomic();
}

bool hoist_operands(const Check& check, Instruction& anchor, const DominatorTree& dominators) {
  return all_of(check.call().args(), [&](Value* operand) { return hoist(operand, anchor, dominators, 0); });
}

void hoist_checks(Function& function, const DominatorTree& dominators) {
  for (BasicBlock* head : post_order(&function)) {
    const auto conditional = conditional_after(*head);
    if (!conditional || !is_worth_predicating(*conditional)) continue;
    auto& branch = *cast<BranchInst>(head->getTerminator());
    for (BasicBlock* arm : conditional->blocks) {
      if (arm->getSinglePredecessor() != head) continue;
      const auto skipped = [&](IRBuilder<>& builder) {
        return arm == branch.getSuccessor(0) ? builder.CreateNot(branch.getCondition()) : branch.getCondition();
      };
      lift(*arm, *head, skipped, dominators);
    }
    if (conditional->join && checks_in(conditional->blocks).empty())
      lift(*conditional->join, *head, nullptr, dominators);
  }
}

}  // namespace oxide::lowering
