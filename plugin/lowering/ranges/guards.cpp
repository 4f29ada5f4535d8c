#include "lowering/ranges/guards.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

namespace oxide::lowering {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

constexpr std::size_t kMaxGuards = 32;

}  // namespace

SmallVector<const Guard*, 8> nearest(const Guard* guards) {
  SmallVector<const Guard*, 8> list;
  for (; guards && list.size() < kMaxGuards; guards = guards->outer) list.push_back(guards);
  return list;
}

Guards::Guards(const DominatorTree& dominators) {
  for (const DomTreeNode* node : drop_begin(depth_first(dominators.getRootNode()))) {
    const BasicBlock* block = node->getBlock();
    const BasicBlock* parent = node->getIDom()->getBlock();
    const bool only_from_parent =
        is_contained(successors(parent), block) && dominators.dominates(BasicBlockEdge(parent, block), block);
    const Guard* guards = only_from_parent ? on_edge(parent, block) : at(parent);
    at_block_[block] = guards;
  }
}

const Guard* Guards::on_edge(const BasicBlock* from, const BasicBlock* to) {
  const auto* branch = dyn_cast<BranchInst>(from->getTerminator());
  if (!branch || branch->isUnconditional() || branch->getSuccessor(0) == branch->getSuccessor(1)) return at(from);
  return assuming(branch->getCondition(), branch->getSuccessor(0) == to, at(from));
}

const Guard* Guards::assuming(Value* condition, bool holds, const Guard* outer) {
  SmallVector<std::pair<Value*, bool>, 8> facts{{condition, holds}};
  for (std::size_t next = 0; next < std::min(facts.size(), kMaxGuards); ++next) {
    const auto [fact, is_true] = facts[next];
    Value* left = nullptr;
    Value* right = nullptr;
    CmpPredicate predicate;
    if (match(fact, m_Not(m_Value(left)))) {
      facts.emplace_back(left, !is_true);
    } else if (is_true ? match(fact, m_LogicalAnd(m_Value(left), m_Value(right)))
                       : match(fact, m_LogicalOr(m_Value(left), m_Value(right)))) {
      facts.append({{left, is_true}, {right, is_true}});
    } else if (match(fact, m_ICmp(predicate, m_Value(left), m_Value(right))) && left->getType()->isIntegerTy()) {
      const CmpInst::Predicate known =
          is_true ? CmpInst::Predicate(predicate) : CmpInst::getInversePredicate(predicate);
      outer = &storage_.emplace_back(Guard{known, left, right, outer});
    }
  }
  return outer;
}

}  // namespace oxide::lowering
