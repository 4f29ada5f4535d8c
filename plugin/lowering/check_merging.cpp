#include "lowering/check_merging.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

#include "lowering/check_hoisting.hpp"

namespace oxide::lowering {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

/// Every index of a group is held in a register until its branch.
constexpr std::size_t kMaxGroupSize = 16;

void erase_repeated_checks(const DominatorTree& dominators) {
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

bool match_below(Value* condition, Value*& index, Value*& length) {
  return match(condition, m_SpecificICmp(ICmpInst::ICMP_ULT, m_Value(index), m_Value(length))) ||
         match(condition, m_SpecificICmp(ICmpInst::ICMP_UGT, m_Value(length), m_Value(index)));
}

/// Compares each `int` index in 32 bits, with its length capped at 2^31.
void narrow_comparisons(Function& function) {
  DenseMap<Value*, Value*> capped;
  for (const Check& check : checks_in(function)) {
    Value* index = nullptr;
    Value* length = nullptr;
    if (!match_below(check[Check::kCondition], index, length) || !match(index, m_SExt(m_Value(index))) ||
        !index->getType()->isIntegerTy(32) || !isa<Instruction>(length) ||
        !isKnownNonNegative(length, function.getDataLayout())) {
      continue;
    }
    Value*& cap = capped[length];
    IRBuilder<> builder(&**cast<Instruction>(length)->getInsertionPointAfterDef());
    if (!cap) {
      Value* limit = ConstantInt::get(length->getType(), std::uint64_t{1} << 31);
      cap = builder.CreateTrunc(builder.CreateBinaryIntrinsic(Intrinsic::umin, length, limit), index->getType());
    }
    builder.SetInsertPoint(&check.call());
    check.call().setArgOperand(Check::kCondition, builder.CreateICmpULT(index, cap));
  }
}

/// Whether no load is left before the thread ends. A check there runs while the earlier loads are in flight.
bool follows_last_load(const Check& check) {
  const BasicBlock* block = check.call().getParent();
  const BasicBlock* next = block->getSingleSuccessor();
  return isa<ReturnInst>(next ? next->front() : block->back()) &&
         none_of(make_range(check.call().getIterator(), check.call().getParent()->end()), IsaPred<LoadInst>);
}

/// Whether the length leaves at least half of its type's values out of range.
bool is_in_lower_half(Value* length, const DataLayout& layout) {
  return match(length, m_Trunc(m_UMin(m_Value(), m_SpecificInt(std::uint64_t{1} << 31)))) ||
         isKnownNonNegative(length, layout);
}

/// Of indices that differ by constants, the smallest and the largest stand for all: a length in the lower half
/// leaves no room for the ones between them to wrap.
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
  if (checks_in(function).empty()) return {};
  const DominatorTree dominators(function);
  erase_repeated_checks(dominators);
  narrow_comparisons(function);
  hoist_checks(function, dominators);

  std::vector<CheckGroup> groups;
  const auto joins_last = [&](const Check& check) {
    const CheckGroup& group = groups.back();
    return group.size() < kMaxGroupSize && follows_last_load(check) == follows_last_load(group.front()) &&
           hoist_operands(check, group.front().call(), dominators);
  };
  for (BasicBlock& block : function) {
    bool open = false;
    for (Instruction& instruction : block) {
      if (const auto check = Check::match(instruction)) {
        if (!open || !joins_last(*check)) groups.emplace_back();
        groups.back().push_back(*check);
        open = dominators.isReachableFromEntry(&block);
      } else if (!lets_checks_pass(instruction)) {
        open = false;
      }
    }
  }
  return groups;
}

Value* emit_condition(const CheckGroup& group) {
  CallInst& first = group.front().call();
  IRBuilder<> builder(&first);
  SmallVector<Value*> conditions;
  SmallMapVector<Value*, SmallVector<Value*>, 4> by_length;
  for (const Check& check : group) {
    Value* index = nullptr;
    Value* length = nullptr;
    if (match_below(check[Check::kCondition], index, length) && index->getType()->isIntegerTy()) {
      by_length[length].push_back(index);
    } else {
      conditions.push_back(check[Check::kCondition]);
    }
  }

  for (auto& [length, indices] : by_length) {
    if (is_in_lower_half(length, first.getDataLayout())) indices = extreme_indices(indices);
    // A maximum of 32-bit indices is one instruction for each, and needs only one comparison.
    Value* largest = nullptr;
    for (Value* index : indices) {
      Value* narrow = index;
      match(index, m_ZExt(m_Value(narrow)));
      if (!narrow->getType()->isIntegerTy(32)) {
        conditions.push_back(builder.CreateICmpULT(index, length));
      } else {
        largest = largest ? builder.CreateBinaryIntrinsic(Intrinsic::umax, largest, narrow) : narrow;
      }
    }
    if (largest) conditions.push_back(builder.CreateICmpULT(builder.CreateZExt(largest, length->getType()), length));
  }
  return builder.CreateAnd(conditions);
}

}  // namespace oxide::lowering
