// The accesses that a trial has made to one object, and which of them nothing orders.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <deque>

#include "prover/model/model.hpp"
#include "prover/witness/witness.hpp"

namespace oxide::prover {

/// A thread, and how many barriers of each kind it has passed.
struct Clock {
  unsigned block = 0;
  unsigned cluster = 0;
  unsigned thread = 0;
  unsigned grid_barriers = 0;
  unsigned cluster_barriers = 0;
  unsigned block_barriers = 0;
  /// For each lane of its warp, the last of that lane's steps that it is ordered after. Its own is its current step.
  std::array<std::uint16_t, kWarpSize> lanes{};
};

class History {
 public:
  struct Entry {
    Moment moment;
    Clock clock;
    Spread atomic_scope = kSameThread;
    std::int64_t offset = 0;
    std::int64_t bytes = 0;
  };

  /// Records the access, and gives an earlier one that it races with.
  const Entry* add(Entry entry, unsigned copy);
  Entry& newest() { return entries_.back(); }
  /// Whether some thread has both read and written the place of the newest access.
  bool is_accumulated(unsigned copy) const;

 private:
  std::deque<Entry> entries_;
  llvm::DenseMap<std::pair<std::int64_t, unsigned>, llvm::SmallVector<const Entry*, 2>> words_;
};

}  // namespace oxide::prover
