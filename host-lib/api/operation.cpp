#include <oxide/host/operation.hpp>
#include <thread>

#include "runtime/internals.hpp"
#include "runtime/recorded_graph.hpp"
#include "runtime/schedule.hpp"

namespace oxide {

using detail::Internals;
using detail::Step;

// A thread waits, because the driver calls no host function once a kernel has trapped, and forbids its own calls in
// one.
void detail::resume_after(std::function<void()> wait, std::coroutine_handle<> coroutine) {
  std::thread([wait = std::move(wait), coroutine]() mutable {
    try {
      std::exchange(wait, nullptr)();
    } catch (...) {  // NOLINT(bugprone-empty-catch): the coroutine asks again, and gets the error.
    }
    coroutine.resume();
  }).detach();
}

bool DeviceFuture::ready() const noexcept {
  try {
    return !end_ || end_->reached();
  } catch (const DeviceError&) {
    return true;
  }
}

void DeviceFuture::sync() const {
  if (error_) std::rethrow_exception(error_);
  if (end_) end_->wait();
}

void Graph::launch(const Stream& stream) const {
  if (graph_) graph_->launch(stream);
}

CUgraphExec_st* Graph::native_handle() const { return graph_ ? graph_->native_handle() : nullptr; }

DeviceFuture DeviceOperation::start() const { return start_on(nullptr); }
DeviceFuture DeviceOperation::start(const Stream& stream) const { return start_on(&stream); }

DeviceFuture DeviceOperation::start_on(const Stream* stream) const {
  DeviceFuture future;
  try {
    future.end_ = stream == nullptr ? detail::start(*this, nullptr, nullptr)
                                    : detail::start(*this, Internals::runtime(*stream), Internals::timeline(*stream));
  } catch (...) {
    future.error_ = std::current_exception();
  }
  return future;
}

Graph DeviceOperation::record() const {
  Graph graph;
  graph.graph_ = std::make_shared<detail::RecordedGraph>(*this);
  return graph;
}

DeviceOperation DeviceOperation::fork(std::vector<DeviceOperation> branches) const {
  return detail::make_operation(Step{last_, std::move(branches)});
}

DeviceOperation DeviceOperation::defer(std::function<DeviceOperation()> make_next, bool reads_results) const {
  return detail::make_operation(Step{last_, detail::Continuation{std::move(make_next), reads_results}});
}

DeviceOperation zip(std::vector<DeviceOperation> operations) { return DeviceOperation().fork(std::move(operations)); }

}  // namespace oxide
