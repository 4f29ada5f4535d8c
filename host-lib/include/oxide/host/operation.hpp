// Lazy work, the futures that it starts, and the graphs that it records.
#pragma once

#include <concepts>
#include <coroutine>
#include <exception>
#include <functional>
#include <memory>
#include <oxide/host/context.hpp>
#include <type_traits>
#include <vector>

struct CUgraphExec_st;

namespace oxide {

namespace detail {
class RecordedGraph;
struct Step;

/// Calls `wait` on a new thread, and resumes the coroutine there whether or not it throws.
void resume_after(std::function<void()> wait, std::coroutine_handle<> coroutine);
}  // namespace detail

/// Work that has started. Dropping it neither waits nor cancels.
class DeviceFuture {
 public:
  /// Whether `sync` would return, or throw, at once.
  bool ready() const noexcept;
  /// Waits, and throws the work's error if it had one.
  void sync() const;

  bool await_ready() const noexcept { return ready(); }
  void await_suspend(std::coroutine_handle<> coroutine) const {
    detail::resume_after([future = *this] { future.sync(); }, coroutine);
  }
  void await_resume() const { sync(); }

 private:
  friend class DeviceOperation;

  std::shared_ptr<detail::Marker> end_;
  std::exception_ptr error_;
};

/// Work whose contracts have been checked once, and which launches as a whole. It keeps its buffers alive.
class Graph {
 public:
  void launch(const Stream& stream) const;

  CUgraphExec_st* native_handle() const;

 private:
  friend class DeviceOperation;

  std::shared_ptr<detail::RecordedGraph> graph_;
};

template <class Value>
class ValueOperation;

/// Work that does nothing until it is waited for, started or recorded, and that can be run any number of times.
/// It keeps its buffers and modules alive. A broken contract is thrown to whoever waits, and then nothing has run.
class DeviceOperation {
 public:
  /// Does nothing.
  DeviceOperation() = default;

  /// On a stream of the library's choosing.
  DeviceFuture start() const;
  /// After the stream's earlier work, and before its later work.
  DeviceFuture start(const Stream& stream) const;

  void sync() const { start().sync(); }
  void sync(const Stream& stream) const { start(stream).sync(); }
  DeviceFuture operator co_await() const { return start(); }

  [[nodiscard]] Graph record() const;

  [[nodiscard]] DeviceOperation and_then(const DeviceOperation& next) const { return fork({next}); }

  template <class Value>
  [[nodiscard]] ValueOperation<Value> and_then(const ValueOperation<Value>& next) const {
    return {fork({next}), [next] { return next.result(); }};
  }

  /// `make_next` is called in each run, once this operation has been queued, and once by `record`.
  template <std::invocable Function>
  [[nodiscard]] auto and_then(Function make_next) const {
    return continue_with(std::move(make_next), /*reads_results=*/false);
  }

 protected:
  template <class Function>
  auto continue_with(Function make_next, bool reads_results) const {
    using Next = std::invoke_result_t<Function&>;
    static_assert(std::derived_from<Next, DeviceOperation>, "return a DeviceOperation from and_then's function");
    // Shared, because std::function refuses a function that owns a buffer.
    auto function = std::make_shared<Function>(std::move(make_next));
    if constexpr (std::same_as<Next, DeviceOperation>) {
      return defer([function] { return (*function)(); }, reads_results);
    } else {
      auto latest = std::make_shared<Next>();
      return Next(defer([function, latest] { return DeviceOperation(*latest = (*function)()); }, reads_results),
                  [latest] { return latest->result(); });
    }
  }

 private:
  friend detail::Internals;
  friend DeviceOperation zip(std::vector<DeviceOperation> operations);

  DeviceOperation fork(std::vector<DeviceOperation> branches) const;
  DeviceOperation defer(std::function<DeviceOperation()> make_next, bool reads_results) const;
  DeviceFuture start_on(const Stream* stream) const;

  std::shared_ptr<const detail::Step> last_;
};

/// Runs the operations side by side, or in argument order where they conflict.
[[nodiscard]] DeviceOperation zip(std::vector<DeviceOperation> operations);

template <std::derived_from<DeviceOperation>... Operations>
[[nodiscard]] DeviceOperation zip(const Operations&... operations) {
  return zip(std::vector<DeviceOperation>{operations...});
}

/// An operation that brings a value to the host.
template <class Value>
class ValueOperation : public DeviceOperation {
 public:
  ValueOperation() = default;
  ValueOperation(DeviceOperation operation, std::function<Value()> read)
      : DeviceOperation(std::move(operation)), read_(std::move(read)) {}

  /// The value of the latest run that has started, which it waits for.
  Value result() const { return read_ ? read_() : Value{}; }

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): these do what those do, and also give the value.
  Value sync() const {
    DeviceOperation::sync();
    return result();
  }
  Value sync(const Stream& stream) const {
    DeviceOperation::sync(stream);
    return result();
  }

  auto operator co_await() const {
    struct Awaiter : DeviceFuture {
      ValueOperation operation;
      Value await_resume() const {
        this->sync();
        return operation.result();
      }
    };
    return Awaiter{start(), *this};
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

  using DeviceOperation::and_then;

  /// Starting the chain waits here for the value, so it cannot be recorded.
  template <std::invocable<Value> Function>
    requires(!std::invocable<Function>)
  [[nodiscard]] auto and_then(Function make_next) const {
    return continue_with([*this, make_next = std::move(make_next)]() mutable { return make_next(result()); },
                         /*reads_results=*/true);
  }

 private:
  std::function<Value()> read_;
};

}  // namespace oxide
