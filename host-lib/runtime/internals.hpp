// The way into the public handles.
#pragma once

#include <memory>
#include <oxide/host/context.hpp>
#include <oxide/host/memory.hpp>
#include <oxide/host/operation.hpp>

#include "runtime/timeline.hpp"

namespace oxide::detail {

struct Internals {
  static const std::shared_ptr<Runtime>& runtime(const Context& context) { return context.runtime_; }
  static const std::shared_ptr<Runtime>& runtime(const Stream& stream) { return stream.runtime_; }
  /// For queueing work. Throws LaunchError if the stream cannot take any.
  static const std::shared_ptr<Timeline>& timeline(const Stream& stream) {
    if (stream.timeline_->is_borrowed()) stream.timeline_->queue().refuse_if_captured();
    return stream.timeline_;
  }
  /// Null for a buffer that was default-constructed or moved from.
  static const std::shared_ptr<Allocation>& allocation(const Memory& memory) { return memory.owner_; }
  static std::span<std::byte> range(const Memory& memory) { return memory.bytes_; }
  /// Null for an operation that does nothing.
  static const std::shared_ptr<const Step>& last_step(const DeviceOperation& operation) { return operation.last_; }

  static Context context(std::shared_ptr<Runtime> runtime) { return Context(std::move(runtime)); }
  static DeviceOperation operation(std::shared_ptr<const Step> last) {
    DeviceOperation operation;
    operation.last_ = std::move(last);
    return operation;
  }
};

}  // namespace oxide::detail
