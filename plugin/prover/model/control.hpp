// The shape of a kernel's control flow: order, loops, and which branches decide whether a block runs.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace oxide::prover {

using Block = const llvm::BasicBlock*;
using BlockList = llvm::SmallVector<Block>;

/// A trap ends the whole launch, so a branch to one divides no threads: blocks that only lead to one are left out of
/// post-dominance and control dependence.
class Control {
 public:
  /// Throws `TooComplex` if a loop has two entries.
  explicit Control(llvm::Function& function);

  /// In reverse post-order.
  const std::vector<Block>& blocks() const { return blocks_; }
  unsigned index(Block block) const { return indices_.lookup(block); }
  const llvm::DominatorTree& dominators() const { return dominators_; }
  Block dominator(Block block) const;
  const llvm::Loop* loop(Block block) const { return loops_.getLoopFor(block); }
  /// The innermost loop in which a value changes. A header stands for its loop.
  const llvm::Loop* loop_of(const llvm::Value* origin) const;
  bool is_back_edge(Block from, Block to) const { return index(to) <= index(from); }

  bool is_doomed(Block block) const { return nodes_[index(block)].doomed; }
  /// Where the paths from a block meet again. Null at the kernel's end.
  Block join(Block block) const;

  /// The blocks whose branches decide whether, or how often, a block runs. With `below`, only those it dominates.
  BlockList controllers(Block block, Block below = nullptr) const;
  /// The blocks whose branches decide along which edge a block is entered.
  BlockList edge_controllers(Block block) const;
  /// The blocks whose branches decide when and where a loop is left.
  BlockList exit_controllers(const llvm::Loop& loop) const;

 private:
  struct Node {
    bool doomed = true;
    unsigned join = 0;
    BlockList controllers;
  };

  void find_doomed();
  void find_joins();
  BlockList live_successors(Block block) const;
  BlockList close_over_controllers(const BlockList& blocks, Block below, bool with_own_branches) const;

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::vector<Block> blocks_;
  llvm::DenseMap<Block, unsigned> indices_;
  std::vector<Node> nodes_;
};

}  // namespace oxide::prover
