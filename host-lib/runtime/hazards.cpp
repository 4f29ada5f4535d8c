#include "runtime/hazards.hpp"

#include <algorithm>

namespace oxide::detail {
namespace {

/// Every use of an object walks its history, so that is kept short.
constexpr std::size_t kMostEntries = 256;

}  // namespace

void History::order(Timeline& timeline, const Access& access) const {
  for (const Entry& entry : entries_) {
    if (entry.ticket.timeline.get() != &timeline && entry.access.conflicts_with(access)) timeline.follow(entry.ticket);
  }
}

void History::record(const std::shared_ptr<Timeline>& timeline, std::uint64_t position, const Access& access) {
  if (!entries_.empty() && entries_.back().access == access && entries_.back().ticket.timeline == timeline) {
    entries_.back().ticket.position = position;
    return;
  }
  std::erase_if(entries_, [&](const Entry& entry) {
    const bool is_superseded =
        access.contains(entry.access) && (access.writes || (!entry.access.writes && entry.ticket.timeline == timeline));
    return is_superseded || entry.ticket.timeline->known_reached(entry.ticket.position);
  });
  entries_.push_back({access, {timeline, position}});
  is_empty_.store(false, std::memory_order_release);
  if (entries_.size() % kMostEntries == 0) shrink();
}

std::vector<Ticket> History::conflicts(const Access& access) const {
  std::vector<Ticket> tickets;
  for (const Entry& entry : entries_) {
    if (entry.access.conflicts_with(access)) tickets.push_back(entry.ticket);
  }
  return tickets;
}

void History::forget_known_reached() {
  std::erase_if(entries_,
                [](const Entry& entry) { return entry.ticket.timeline->known_reached(entry.ticket.position); });
  is_empty_.store(entries_.empty(), std::memory_order_release);
}

Timeline* History::only_timeline() const {
  if (entries_.empty()) return nullptr;
  const auto& first = entries_.front().ticket.timeline;
  const bool is_alone =
      std::ranges::all_of(entries_, [&](const Entry& entry) { return entry.ticket.timeline == first; });
  return is_alone ? first.get() : nullptr;
}

/// Drops what is over. If much is left, each timeline keeps one read and one write that cover its others.
void History::shrink() {
  for (const Entry& entry : entries_) entry.ticket.timeline->reached(entry.ticket.position);
  forget_known_reached();
  if (entries_.size() < kMostEntries / 2) return;

  std::vector<Entry> merged;
  for (const Entry& entry : entries_) {
    const auto same = std::ranges::find_if(merged, [&](const Entry& other) {
      return other.ticket.timeline == entry.ticket.timeline && other.access.writes == entry.access.writes;
    });
    if (same == merged.end()) {
      merged.push_back(entry);
      continue;
    }
    same->access.begin = std::min(same->access.begin, entry.access.begin);
    same->access.end = std::max(same->access.end, entry.access.end);
    same->ticket.position = std::max(same->ticket.position, entry.ticket.position);
  }
  entries_ = std::move(merged);
}

}  // namespace oxide::detail
