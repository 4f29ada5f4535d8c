// Walks an operation's tasks in order, for running them and for recording them.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "runtime/step.hpp"

namespace oxide::detail {

/// Tasks, by their position in the walk.
using Frontier = std::vector<std::size_t>;

class Schedule {
 public:
  virtual ~Schedule() = default;

 protected:
  struct Interval {
    std::size_t begin;
    std::size_t end;
  };

  /// Returns the tasks that nothing follows. Throws the operation's error before it adds any.
  Frontier walk(const DeviceOperation& operation, Frontier after, int depth = 0);

  /// `beside` holds the earlier tasks that the operation does not order with this one. The task's position is `size()`.
  virtual void add(const std::shared_ptr<const Task>& task, const Frontier& after,
                   std::span<const Interval> beside) = 0;
  virtual std::size_t size() const = 0;
  /// Several branches are about to follow these tasks.
  virtual void fork(const Frontier& /*after*/) {}
  /// A continuation is about to wait for a value.
  virtual void read_results() {}

  /// Null until the first task.
  std::shared_ptr<Runtime> runtime_;

 private:
  Frontier walk_step(const Step& step, const Frontier& after, int depth);
  Frontier walk_branches(const Step::Branches& branches, const Frontier& after, int depth);

  std::vector<Interval> beside_;
};

/// Queues the operation, after the timeline's work if there is one. Returns its end, or null if it has no tasks.
std::shared_ptr<Marker> start(const DeviceOperation& operation, std::shared_ptr<Runtime> runtime,
                              const std::shared_ptr<Timeline>& timeline);

}  // namespace oxide::detail
