// A queue that numbers its work, so that others can wait for one piece of it.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <unordered_map>

#include "backend/backend.hpp"

namespace oxide::detail {

class Timeline;

/// A piece of work, and all before it on its timeline.
struct Ticket {
  std::shared_ptr<Timeline> timeline;
  std::uint64_t position = 0;
};

/// Waiting for a position takes a marker at or after it. A marker costs a good part of a launch, so one is placed at
/// once only where a wait is likely. Otherwise it is placed when it is needed, and the wait covers later work too.
///
/// The runtime's lock guards it, except for those calls on the queue that add no numbered work.
class Timeline {
 public:
  /// The timelines of one context count themselves in `population`.
  Timeline(std::unique_ptr<Queue> queue, bool is_borrowed, std::shared_ptr<std::atomic<int>> population);
  ~Timeline();
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;

  Queue& queue() { return *queue_; }
  /// Its owner may destroy such a queue at any time, so it is touched only in the calls that name it.
  bool is_borrowed() const { return is_borrowed_; }

  /// Numbers whatever has been queued since the last call.
  std::uint64_t advance(bool expects_wait);
  std::uint64_t last() const { return last_; }

  /// Null if the position is known to be over.
  std::shared_ptr<Marker> marker(std::uint64_t position);
  /// Asks the device, without blocking.
  bool reached(std::uint64_t position);
  bool known_reached(std::uint64_t position) const { return position <= reached_; }
  void note_reached(std::uint64_t position);

  /// Holds back this timeline's later work.
  void follow(const Ticket& ticket);

 private:
  struct Mark {
    std::uint64_t position;
    std::shared_ptr<Marker> marker;
  };

  void place_mark();

  std::unique_ptr<Queue> queue_;
  bool is_borrowed_;
  std::shared_ptr<std::atomic<int>> population_;
  /// Unlike an address, never reused.
  std::uint64_t id_;

  std::uint64_t last_ = 0;
  std::uint64_t reached_ = 0;
  std::uint64_t mark_until_;
  std::deque<Mark> marks_;
  /// By id, how far this timeline has followed each other one.
  std::unordered_map<std::uint64_t, std::uint64_t> followed_;
};

}  // namespace oxide::detail
