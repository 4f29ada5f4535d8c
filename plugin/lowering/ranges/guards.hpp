// The comparisons that must have held for a point in a function to be reached.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/InstrTypes.h>

#include <deque>

namespace llvm {
class DominatorTree;
}  // namespace llvm

namespace oxide::lowering {

/// A list, innermost first, whose tail is shared with every point that it dominates. Null is the empty list.
struct Guard {
  llvm::CmpInst::Predicate predicate;
  llvm::Value* left;
  llvm::Value* right;
  const Guard* outer;
};

/// The list's first guards: enough for any hand-written kernel, and it keeps long generated ones linear.
llvm::SmallVector<const Guard*, 8> nearest(const Guard* guards);

class Guards {
 public:
  explicit Guards(const llvm::DominatorTree& dominators);

  const Guard* at(const llvm::BasicBlock* block) const { return at_block_.lookup(block); }
  const Guard* on_edge(const llvm::BasicBlock* from, const llvm::BasicBlock* to);
  const Guard* assuming(llvm::Value* condition, bool holds, const Guard* outer);

 private:
  std::deque<Guard> storage_;
  llvm::DenseMap<const llvm::BasicBlock*, const Guard*> at_block_;
};

}  // namespace oxide::lowering
