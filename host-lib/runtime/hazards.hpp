// Orders conflicting uses of memory across timelines. The runtime's lock guards all of it.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "runtime/timeline.hpp"

namespace oxide::detail {

struct Access {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  bool writes = false;

  static Access to(std::span<const std::byte> range, bool writes) {
    const auto begin = reinterpret_cast<std::uintptr_t>(range.data());
    return {begin, begin + range.size(), writes};
  }
  static Access to_everything(bool writes) { return {0, UINTPTR_MAX, writes}; }

  friend bool operator==(const Access&, const Access&) = default;
  bool contains(const Access& other) const { return begin <= other.begin && other.end <= end; }
  bool conflicts_with(const Access& other) const {
    return (writes || other.writes) && std::max(begin, other.begin) < std::min(end, other.end);
  }
};

/// The accesses to one object that may still be in flight. Every other one is ordered before one of these.
class History {
 public:
  /// Needs no lock.
  bool is_empty() const { return is_empty_.load(std::memory_order_acquire); }

  void order(Timeline& timeline, const Access& access) const;
  void record(const std::shared_ptr<Timeline>& timeline, std::uint64_t position, const Access& access);
  std::vector<Ticket> conflicts(const Access& access) const;
  void forget_known_reached();

  /// The timeline that all the accesses are on, if there is just one.
  Timeline* only_timeline() const;

 private:
  struct Entry {
    Access access;
    Ticket ticket;
  };

  void shrink();

  std::vector<Entry> entries_;
  std::atomic<bool> is_empty_ = true;
};

struct Use {
  History* history;
  Access access;

  bool conflicts_with(const Use& other) const {
    return history == other.history && access.conflicts_with(other.access);
  }
};

/// Calls `enqueue` with the timeline's queue, which by then follows all conflicting work. Returns the work's position.
template <class Enqueue>
std::uint64_t submit(const std::shared_ptr<Timeline>& timeline, std::span<const Use> uses, bool expects_wait,
                     const Enqueue& enqueue) {
  for (const Use& use : uses) use.history->order(*timeline, use.access);
  enqueue(timeline->queue());
  const std::uint64_t position = timeline->advance(expects_wait);
  for (const Use& use : uses) use.history->record(timeline, position, use.access);
  return position;
}

inline std::uint64_t submit(const std::shared_ptr<Timeline>& timeline, std::span<const Use> uses,
                            const Command& command) {
  // Transfers often feed other streams.
  const bool expects_wait = std::holds_alternative<Copy>(command);
  return submit(timeline, uses, expects_wait, [&](Queue& queue) { queue.submit(command); });
}

}  // namespace oxide::detail
