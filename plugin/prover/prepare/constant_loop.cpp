#include "prover/prepare/constant_loop.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

namespace oxide::prover {
namespace {

using namespace llvm;

constexpr unsigned kMaxDepth = 10;

/// The branch of an `if` whose two ways meet at this block, and the block that each way arrives from.
const BranchInst* branch_of_diamond(const BasicBlock& join, std::array<const BasicBlock*, 2>& arrivals) {
  if (!join.hasNPredecessors(2)) return nullptr;
  for (const BasicBlock* arm : predecessors(&join)) {
    const BasicBlock* head = arm->getSinglePredecessor();
    const auto* branch = head ? dyn_cast<BranchInst>(head->getTerminator()) : nullptr;
    if (!branch || !branch->isConditional()) continue;
    for (unsigned way = 0; way < 2; ++way)
      arrivals[way] = branch->getSuccessor(way) == &join ? head : branch->getSuccessor(way);
    const auto arrives = [&](const BasicBlock* from) {
      return from == head || (from->getSingleSuccessor() == &join && from->getSinglePredecessor() == head);
    };
    if (arrivals[0] != arrivals[1] && all_of(arrivals, arrives)) return branch;
  }
  return nullptr;
}

}  // namespace

ConstantLoop::ConstantLoop(const Loop& loop) : loop_(loop) {
  for (PHINode& phi : loop.getHeader()->phis()) {
    variables_[&phi] = dyn_cast<ConstantInt>(phi.getIncomingValueForBlock(loop.getLoopPreheader()));
  }
}

ConstantInt* ConstantLoop::value_of(Value* value, unsigned depth) {
  if (const auto variable = variables_.find(value); variable != variables_.end())
    return used_[value] = variable->second;
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || !loop_.contains(instruction) || depth > kMaxDepth) return dyn_cast<ConstantInt>(value);
  if (auto* phi = dyn_cast<PHINode>(instruction)) {
    std::array<const BasicBlock*, 2> arrivals{};
    const BranchInst* branch = branch_of_diamond(*phi->getParent(), arrivals);
    const ConstantInt* taken = branch ? value_of(branch->getCondition(), depth + 1) : nullptr;
    return taken ? value_of(phi->getIncomingValueForBlock(arrivals[taken->isOne() ? 0 : 1]), depth + 1) : nullptr;
  }
  if (!isa<BinaryOperator, CastInst, ICmpInst, SelectInst>(instruction)) return nullptr;
  SmallVector<Constant*, 3> operands;
  for (Value* operand : instruction->operands()) {
    operands.push_back(value_of(operand, depth + 1));
    if (!operands.back()) return nullptr;
  }
  return dyn_cast_or_null<ConstantInt>(ConstantFoldInstOperands(instruction, operands, instruction->getDataLayout()));
}

void ConstantLoop::advance() {
  const auto used = used_;
  auto next = variables_;
  for (auto& [phi, value] : next) value = value_of(cast<PHINode>(phi)->getIncomingValueForBlock(loop_.getLoopLatch()));
  variables_ = std::move(next);
  used_ = used;
}

}  // namespace oxide::prover
