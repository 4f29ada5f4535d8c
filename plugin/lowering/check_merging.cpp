#include "lowering/check_merging.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

namespace oxide::lowering {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

/// Every index of a group is held in a register until its branch.
constexpr std::size_t kMaxGroupSize = 16;
constexpr unsigned kMaxHoistDepth = 12;

void erase_repeated_checks(Function& function) {
  const DominatorTree dominators(function);
  DenseMap<Value*, SmallVector<CallInst*, 2>> kept;
  for (const DomTreeNode* node : depth_first(dominators.getRootNode())) {
    for (const Check& check : checks_in(node->getBlock())) {
      auto& alike = kept[check[Check::kCondition]];
      if (any_of(alike, [&](CallInst* earlier) { return dominators.dominates(earlier, &check.call()); })) {
        check.erase();
      } else {
        alike.push_back(&check.call());
      }
    }
  }
}

/// Moves the arithmetic behind `value` above `anchor`. Fails if it rests on a load or a call below the anchor.
bool hoist(Value* value, Instruction& anchor, unsigned depth = 0) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || instruction->getParent() != anchor.getParent() || instruction->comesBefore(&anchor)) return true;
  if (depth == kMaxHoistDepth || instruction->mayReadFromMemory() || !isSafeToSpeculativelyExecute(instruction) ||
      !all_of(instruction->operand_values(), [&](Value* operand) { return hoist(operand, anchor, depth + 1); })) {
    return false;
  }
  instruction->moveBefore(anchor.getIterator());
  return true;
}

bool can_join(const CheckGroup& group, const Check& check) {
  return group.size() < kMaxGroupSize &&
         all_of(check.call().args(), [&](Value* operand) { return hoist(operand, group.front().call()); });
}

/// Whether others could tell that a later check had failed before this instruction ran.
bool ends_group(const Instruction& instruction) {
  return instruction.isVolatile() || instruction.isAtomic() ||
         (isa<CallBase>(instruction) && instruction.mayHaveSideEffects());
}

/// Of indices that differ by constants, the smallest and the largest stand for all: a length below 2^63 leaves no
/// room for the ones between them to wrap.
SmallVector<Value*> extreme_indices(ArrayRef<Value*> indices) {
  using Offset = std::pair<std::int64_t, Value*>;
  SmallMapVector<Value*, std::pair<Offset, Offset>, 8> by_base;
  for (Value* index : indices) {
    Value* base = nullptr;
    const APInt* constant = nullptr;
    const bool has_offset = match(index, m_AddLike(m_Value(base), m_APInt(constant))) && constant->isSignedIntN(24);
    const Offset offset{has_offset ? constant->getSExtValue() : 0, index};
    auto& [lowest, highest] = by_base.try_emplace(has_offset ? base : index, offset, offset).first->second;
    if (offset.first < lowest.first) lowest = offset;
    if (offset.first > highest.first) highest = offset;
  }
  SmallVector<Value*> extremes;
  for (const auto& [lowest, highest] : make_second_range(by_base)) {
    extremes.push_back(lowest.second);
    if (highest != lowest) extremes.push_back(highest.second);
  }
  return extremes;
}

}  // namespace

std::vector<CheckGroup> group_checks(Function& function) {
  erase_passed_checks(function);
  erase_repeated_checks(function);
  std::vector<CheckGroup> groups;
  for (BasicBlock& block : function) {
    bool open = false;
    for (Instruction& instruction : block) {
      if (const auto check = Check::match(instruction)) {
        if (!open || !can_join(groups.back(), *check)) groups.emplace_back();
        groups.back().push_back(*check);
        open = true;
      } else if (ends_group(instruction)) {
        open = false;
      }
    }
  }
  return groups;
}

Value* emit_condition(const CheckGroup& group) {
  IRBuilder<> builder(&group.front().call());
  SmallVector<Value*> conditions;

  // Indices by their length, and by how they were widened (0 for not at all).
  SmallMapVector<std::pair<Value*, unsigned>, SmallVector<Value*>, 4> families;
  for (const Check& check : group) {
    Value* index = nullptr;
    Value* length = nullptr;
    Value* narrow = nullptr;
    if (!match(check[Check::kCondition],
               m_CombineOr(m_SpecificICmp(ICmpInst::ICMP_ULT, m_Value(index), m_Value(length)),
                           m_SpecificICmp(ICmpInst::ICMP_UGT, m_Value(length), m_Value(index))))) {
      conditions.push_back(check[Check::kCondition]);
    } else if (match(index, m_ZExtOrSExt(m_Value(narrow))) && narrow->getType()->isIntegerTy(32)) {
      families[{length, cast<Instruction>(index)->getOpcode()}].push_back(narrow);
    } else {
      families[{length, 0}].push_back(index);
    }
  }

  for (auto& [key, indices] : families) {
    const auto [length, widening] = key;
    if (widening != Instruction::ZExt && isKnownNonNegative(length, group.front().call().getDataLayout())) {
      indices = extreme_indices(indices);
    }
    if (widening == 0) {
      for (Value* index : indices) conditions.push_back(builder.CreateICmpULT(index, length));
      continue;
    }
    // Both widenings keep the unsigned order, and a 32-bit maximum is cheaper than a 64-bit comparison.
    Value* largest = indices.front();
    for (Value* index : drop_begin(indices)) largest = builder.CreateBinaryIntrinsic(Intrinsic::umax, largest, index);
    Value* wide = builder.CreateCast(static_cast<Instruction::CastOps>(widening), largest, length->getType());
    conditions.push_back(builder.CreateICmpULT(wide, length));
  }
  return builder.CreateAnd(conditions);
}

}  // namespace oxide::lowering
