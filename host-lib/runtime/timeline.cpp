#include "runtime/timeline.hpp"

#include <algorithm>

namespace oxide::detail {
namespace {

/// Where there are several timelines, so much work is marked after one falls idle or another waits for it.
constexpr std::uint64_t kMarkedRun = 32;
constexpr std::size_t kMostMarks = 256;
constexpr std::size_t kMostFollowed = 256;

std::atomic<std::uint64_t> next_id = 0;

}  // namespace

Timeline::Timeline(std::unique_ptr<Queue> queue, bool is_borrowed, std::shared_ptr<std::atomic<int>> population)
    : queue_(std::move(queue)),
      is_borrowed_(is_borrowed),
      population_(std::move(population)),
      id_(next_id++),
      mark_until_(kMarkedRun) {
  ++*population_;
}

Timeline::~Timeline() { --*population_; }

std::uint64_t Timeline::advance(bool expects_wait) {
  ++last_;
  if (expects_wait || is_borrowed_ || (last_ <= mark_until_ && *population_ > 1)) place_mark();
  return last_;
}

std::shared_ptr<Marker> Timeline::marker(std::uint64_t position) {
  if (known_reached(position)) return nullptr;
  const auto mark = std::ranges::lower_bound(marks_, position, {}, &Mark::position);
  if (mark != marks_.end()) return mark->marker;
  place_mark();
  return marks_.back().marker;
}

bool Timeline::reached(std::uint64_t position) {
  if (const auto covering = marker(position); covering && !covering->reached()) return false;
  note_reached(position);
  return true;
}

void Timeline::note_reached(std::uint64_t position) {
  reached_ = std::max(reached_, position);
  while (!marks_.empty() && known_reached(marks_.front().position)) marks_.pop_front();
  if (reached_ == last_) mark_until_ = last_ + kMarkedRun;
}

void Timeline::follow(const Ticket& ticket) {
  Timeline& other = *ticket.timeline;
  if (&other == this || other.known_reached(ticket.position)) return;
  if (followed_.size() > kMostFollowed) followed_.clear();
  std::uint64_t& followed = followed_[other.id_];
  if (ticket.position <= followed) return;
  queue_->follow(other.marker(ticket.position));
  followed = ticket.position;
  other.mark_until_ = other.last_ + kMarkedRun;
}

void Timeline::place_mark() {
  // A later marker covers the one that is dropped.
  if (marks_.size() == kMostMarks) marks_.pop_front();
  marks_.push_back({last_, queue_->mark(/*timed=*/false)});
}

}  // namespace oxide::detail
