// An operation as one piece of work.
#pragma once

#include <memory>
#include <vector>

#include "runtime/schedule.hpp"

namespace oxide::detail {

class RecordedGraph final : private Schedule {
 public:
  explicit RecordedGraph(const DeviceOperation& operation);
  ~RecordedGraph() override;

  void launch(const Stream& stream);
  CUgraphExec_st* native_handle() const { return recording_ ? recording_->native_handle() : nullptr; }

 private:
  void add(const std::shared_ptr<const Task>& task, const Frontier& after, std::span<const Interval> beside) override;
  std::size_t size() const override { return tasks_.size(); }
  void read_results() override;

  std::vector<std::shared_ptr<const Task>> tasks_;
  std::vector<GraphNode> nodes_;
  /// Null if there are no tasks.
  std::shared_ptr<Recording> recording_;
  /// The graph's own launches, which keep the recording alive.
  History launches_;
  std::vector<Use> uses_;
};

}  // namespace oxide::detail
