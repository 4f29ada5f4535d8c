#include "runtime/recorded_graph.hpp"

#include <algorithm>
#include <tuple>

#include "runtime/internals.hpp"
#include "runtime/runtime.hpp"

namespace oxide::detail {
namespace {

bool conflict(const Task& first, const Task& second) {
  return std::ranges::any_of(first.uses, [&](const Use& use) {
    return std::ranges::any_of(second.uses, [&](const Use& other) { return use.conflicts_with(other); });
  });
}

/// Joins the uses that touch, so that launching a long chain over a few buffers costs a few checks.
std::vector<Use> merge(std::vector<Use> uses) {
  std::ranges::sort(uses, {}, [](const Use& use) {
    return std::tuple(reinterpret_cast<std::uintptr_t>(use.history), use.access.writes, use.access.begin);
  });
  std::vector<Use> merged;
  for (const Use& use : uses) {
    Use* last = merged.empty() ? nullptr : &merged.back();
    if (last != nullptr && last->history == use.history && last->access.writes == use.access.writes &&
        use.access.begin <= last->access.end) {
      last->access.end = std::max(last->access.end, use.access.end);
    } else {
      merged.push_back(use);
    }
  }
  return merged;
}

}  // namespace

RecordedGraph::RecordedGraph(const DeviceOperation& operation) {
  walk(operation, {});
  if (tasks_.empty()) return;
  uses_.push_back({&launches_, Access::to_everything(/*writes=*/true)});
  uses_ = merge(std::move(uses_));
  const auto held = runtime_->lock();
  recording_ = runtime_->backend().record(nodes_);
}

RecordedGraph::~RecordedGraph() {
  if (!recording_) return;
  {
    const auto held = runtime_->lock();
    runtime_->retire(launches_.conflicts(Access::to_everything(/*writes=*/true)), std::move(recording_));
  }
  runtime_->collect();
}

void RecordedGraph::launch(const Stream& stream) {
  if (!recording_) return;
  if (Internals::runtime(stream) != runtime_) throw LaunchError("cannot launch a graph on a stream of another context");
  const auto held = runtime_->lock();
  submit(Internals::timeline(stream), uses_, /*expects_wait=*/false,
         [this](Queue& queue) { queue.replay(*recording_); });
}

void RecordedGraph::add(const std::shared_ptr<const Task>& task, const Frontier& after,
                        std::span<const Interval> beside) {
  GraphNode node{&task->command, after};
  for (const auto [begin, end] : beside) {
    for (std::size_t other = begin; other < end; ++other) {
      if (conflict(*task, *tasks_[other])) node.after.push_back(other);
    }
  }
  nodes_.push_back(std::move(node));
  tasks_.push_back(task);
  uses_.insert(uses_.end(), task->uses.begin(), task->uses.end());
}

void RecordedGraph::read_results() {
  throw LaunchError("cannot record an operation that waits for a value on the host");
}

}  // namespace oxide::detail
