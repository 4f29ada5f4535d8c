#include "prover/model/control.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>

#include "ir/operations.hpp"
#include "prover/arithmetic/interval.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;

bool waits_for_others(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  if (!call) return false;
  const ir::Op op = ir::classify(*call).op;
  return ir::is_collective(op) || op == ir::Op::MbarrierWait;
}

std::vector<bool> reaching(const Control& control, function_ref<bool(Block)> is_goal) {
  std::vector<bool> reaches(control.blocks().size());
  BlockList work;
  copy_if(control.blocks(), std::back_inserter(work), is_goal);
  while (!work.empty()) {
    const Block block = work.pop_back_val();
    if (reaches[control.index(block)]) continue;
    reaches[control.index(block)] = true;
    append_range(work, predecessors(block));
  }
  return reaches;
}

}  // namespace

Control::Control(Function& function) : dominators_(function), loops_(dominators_) {
  for (const BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
    indices_[block] = blocks_.size();
    blocks_.push_back(block);
  }
  for (const Block block : blocks_) {
    for (const Block next : successors(block)) {
      if (is_back_edge(block, next) && !dominators_.dominates(next, block)) throw TooComplex("it jumps into a loop");
    }
  }
  nodes_.resize(blocks_.size());
  find_doomed();
  find_joins();
  for (const Block block : blocks_) {
    const BlockList nexts = live_successors(block);
    for (Block runs : nexts) {
      for (; runs && runs != join(block); runs = join(runs)) nodes_[index(runs)].controllers.push_back(block);
    }
  }
}

void Control::find_doomed() {
  const std::vector<bool> ends = reaching(*this, [](Block block) { return succ_empty(block); });
  const std::vector<bool> returns =
      reaching(*this, [](Block block) { return isa<ReturnInst>(block->getTerminator()); });
  const std::vector<bool> lives = reaching(*this, [&](Block block) {
    return returns[index(block)] || !ends[index(block)] || any_of(*block, waits_for_others);
  });
  for (size_t i = 0; i < nodes_.size(); ++i) nodes_[i].doomed = !lives[i];
}

BlockList Control::live_successors(Block block) const {
  BlockList nexts;
  for (const Block next : successors(block)) {
    if (!is_doomed(next) && !is_contained(nexts, next)) nexts.push_back(next);
  }
  return nexts;
}

/// Cooper, Harvey and Kennedy's iteration, on the reversed graph of live blocks with one exit added.
void Control::find_joins() {
  const unsigned exit = blocks_.size();
  std::vector<unsigned> order;
  std::vector<unsigned> rank(exit + 1, 0);
  std::vector<bool> exits(exit);
  const auto visit_from = [&](unsigned root) {
    exits[root] = true;
    rank[root] = 1;
    SmallVector<std::pair<unsigned, const_pred_iterator>> stack{{root, pred_begin(blocks_[root])}};
    while (!stack.empty()) {
      auto& [node, next] = stack.back();
      if (next == pred_end(blocks_[node])) {
        order.push_back(node);
        rank[node] = order.size();
        stack.pop_back();
      } else if (const unsigned earlier = index(*next++); rank[earlier] == 0) {
        rank[earlier] = 1;
        stack.push_back({earlier, pred_begin(blocks_[earlier])});
      }
    }
  };
  for (unsigned i = 0; i < exit; ++i) {
    if (!nodes_[i].doomed && live_successors(blocks_[i]).empty()) visit_from(i);
  }
  for (unsigned i = exit; i-- > 0;) {
    if (!nodes_[i].doomed && rank[i] == 0) visit_from(i);
  }
  rank[exit] = order.size() + 1;

  constexpr unsigned kUnset = ~0U;
  std::vector<unsigned> joins(exit + 1, kUnset);
  joins[exit] = exit;
  for (bool changed = true; changed;) {
    changed = false;
    for (const unsigned node : reverse(order)) {
      unsigned common = exits[node] ? exit : kUnset;
      for (const Block next : live_successors(blocks_[node])) {
        unsigned other = index(next);
        if (joins[other] == kUnset) continue;
        if (common == kUnset) common = other;
        while (common != other) {
          unsigned& lower = rank[common] < rank[other] ? common : other;
          lower = joins[lower];
        }
      }
      changed |= std::exchange(joins[node], common) != common;
    }
  }
  for (unsigned i = 0; i < exit; ++i) nodes_[i].join = std::min(joins[i], exit);
}

Block Control::join(Block block) const {
  const unsigned node = nodes_[index(block)].join;
  return node < blocks_.size() ? blocks_[node] : nullptr;
}

Block Control::dominator(Block block) const {
  const DomTreeNode* parent = dominators_.getNode(block)->getIDom();
  return parent ? parent->getBlock() : nullptr;
}

const Loop* Control::loop_of(const Value* origin) const {
  if (const auto* instruction = dyn_cast_or_null<Instruction>(origin)) return loop(instruction->getParent());
  const auto* header = dyn_cast_or_null<BasicBlock>(origin);
  return header ? loop(header) : nullptr;
}

BlockList Control::close_over_controllers(const BlockList& blocks, Block below, bool with_own_branches) const {
  SmallSetVector<Block, 8> found;
  const auto add_controllers = [&](Block block) {
    if (block == below) return;
    for (const Block controller : nodes_[index(block)].controllers) {
      if (!below || dominators_.dominates(below, controller)) found.insert(controller);
    }
  };
  for (const Block block : blocks) {
    if (with_own_branches && live_successors(block).size() > 1) found.insert(block);
    add_controllers(block);
  }
  for (size_t done = 0; done < found.size();) add_controllers(found[done++]);
  return BlockList(found.getArrayRef());
}

BlockList Control::controllers(Block block, Block below) const { return close_over_controllers({block}, below, false); }

BlockList Control::edge_controllers(Block block) const {
  if (block->getUniquePredecessor()) return {};
  return close_over_controllers(BlockList(predecessors(block)), dominator(block), true);
}

BlockList Control::exit_controllers(const Loop& loop) const {
  BlockList exiting;
  for (const Block block : loop.blocks()) {
    if (any_of(live_successors(block), [&](Block next) { return !loop.contains(next); })) exiting.push_back(block);
  }
  BlockList found = close_over_controllers(exiting, loop.getHeader(), true);
  erase_if(found, [&](Block block) { return !loop.contains(block); });
  return found;
}

}  // namespace oxide::prover
