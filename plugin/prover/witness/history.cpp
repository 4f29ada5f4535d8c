#include "prover/witness/history.hpp"

namespace oxide::prover {
namespace {

/// Forgetting an access can only lose a witness.
constexpr size_t kEntriesPerWord = 8;
constexpr std::int64_t kWordsPerEntry = 8192;

bool is_same_thread(const Clock& a, const Clock& b) { return a.block == b.block && a.thread == b.thread; }

bool is_ordered(const Clock& earlier, const Clock& now) {
  if (earlier.grid_barriers != now.grid_barriers) return true;
  if (earlier.cluster == now.cluster && earlier.cluster_barriers != now.cluster_barriers) return true;
  if (earlier.block != now.block) return false;
  const unsigned lane = earlier.thread % kWarpSize;
  return earlier.block_barriers != now.block_barriers ||
         (earlier.thread / kWarpSize == now.thread / kWarpSize && now.lanes[lane] >= earlier.lanes[lane]);
}

bool races(const History::Entry& earlier, const History::Entry& now) {
  if (!earlier.moment.writes && !now.moment.writes) return false;
  if (earlier.offset + earlier.bytes <= now.offset || now.offset + now.bytes <= earlier.offset) return false;
  const Spread apart = earlier.clock.block == now.clock.block       ? kWithinBlock
                       : earlier.clock.cluster == now.clock.cluster ? kWithinCluster
                                                                    : kWithinGrid;
  if (std::min(earlier.atomic_scope, now.atomic_scope) >= apart) return false;
  return earlier.moment.is_unfinished || !is_ordered(earlier.clock, now.clock);
}

}  // namespace

const History::Entry* History::add(Entry entry, unsigned copy) {
  const Entry& now = entries_.emplace_back(std::move(entry));
  const std::int64_t first = now.offset >> 2;
  for (std::int64_t word = first; word << 2 < now.offset + now.bytes && word < first + kWordsPerEntry; ++word) {
    auto& earlier = words_[{word, copy}];
    const auto rival = llvm::find_if(earlier, [&](const Entry* other) { return races(*other, now); });
    if (rival != earlier.end()) return *rival;
    if (earlier.size() == kEntriesPerWord) {
      auto* const read = llvm::find_if(llvm::drop_begin(earlier), [](const Entry* other) {
        return !other->moment.writes || other->moment.is_atomic;
      });
      earlier.erase(read != earlier.end() ? read : earlier.begin());
    }
    earlier.push_back(&now);
  }
  return nullptr;
}

bool History::is_accumulated(unsigned copy) const {
  const Entry& now = entries_.back();
  const auto is_read_back = [&](const Entry* entry) {
    return !entry->moment.writes && llvm::any_of(words_.lookup({now.offset >> 2, copy}), [&](const Entry* write) {
      return write->moment.writes && is_same_thread(write->clock, entry->clock);
    });
  };
  return llvm::any_of(words_.lookup({now.offset >> 2, copy}), is_read_back);
}

}  // namespace oxide::prover
