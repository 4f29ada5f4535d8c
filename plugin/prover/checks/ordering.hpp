// Where one thread can be while another's access is under way, with nothing to order the two.
//
// Threads of a scope take the branches that lead to its barriers together: those blocks are the skeleton. What lies
// under any other branch is a free region, in which the threads may be anywhere. So two accesses are unordered exactly
// when a path leads from one to the other, through the skeleton and whole regions, and crosses no barrier.
#pragma once

#include <llvm/ADT/IntEqClasses.h>

#include "prover/checks/positions.hpp"

namespace oxide::prover {

/// One way for a second thread to be at some position.
struct Overlap {
  /// What holds of the second thread.
  Formula condition;
  /// The outermost loop around the access that has gone round since, if any.
  const llvm::Loop* loop = nullptr;
  unsigned rounds = 0;
  bool is_at_least = false;
  /// What held of the first thread when it first went round.
  Formula before;

  bool operator==(const Overlap&) const = default;
};

using Overlaps = std::map<Position, std::vector<Overlap>>;

class Ordering {
 public:
  /// `kSameThread` asks how long a thread's own asynchronous accesses last.
  Ordering(Model& model, const Barriers& barriers, const Phases& phases, const Positions& positions, Spread scope);

  bool is_in_skeleton(Block block) const { return !is_free_[control_.index(block)]; }
  /// Whether nothing orders anything in this scope.
  bool is_empty() const { return is_empty_; }

  const Overlaps& overlaps(const Access& access);
  /// From the kernel's first instruction.
  const Overlaps& overlaps_of_start();

 private:
  friend class Walk;

  bool is_barrier(const llvm::CallBase& call) const;
  void find_skeleton();

  Model& model_;
  const Control& control_;
  const Barriers& barriers_;
  const Phases& phases_;
  const Positions& positions_;
  Spread scope_;
  bool is_empty_ = true;
  /// These two go by a block's index.
  std::vector<bool> is_free_;
  std::vector<bool> is_deciding_;
  llvm::IntEqClasses regions_;
  std::vector<std::vector<unsigned>> region_blocks_;
  std::map<std::tuple<Position, std::optional<unsigned>, BarrierPlace>, Overlaps> walks_;
};

}  // namespace oxide::prover
