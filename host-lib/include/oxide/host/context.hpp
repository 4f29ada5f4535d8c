// Contexts, streams and events. All three are handles: copies name the same object, and any thread may use them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

// What the driver's and the CUDA runtime's handles point to.
struct CUctx_st;
struct CUevent_st;
struct CUstream_st;

namespace oxide {

namespace detail {
class Marker;
class Runtime;
class Timeline;
/// Lets the library's sources see inside its handles.
struct Internals;

/// A shared pointer that a move only copies, so that a handle is never empty.
template <class T>
class Shared : public std::shared_ptr<T> {
 public:
  Shared(std::shared_ptr<T> pointer) : std::shared_ptr<T>(std::move(pointer)) {}
  Shared(const Shared&) = default;
  Shared& operator=(const Shared&) = default;
};
}  // namespace detail

class Stream;

/// A GPU, or the CPU executor. It lasts as long as anything that was made from it.
class Context {
 public:
  /// Retains the primary context of this GPU, which the CUDA runtime uses too. Throws DeviceError if there is none.
  explicit Context(int ordinal);

  /// A new context on the CPU executor, which runs modules built with `--cpu`.
  static Context cpu();

  /// GPU 0, or else the CPU executor, whose `name()` then says why.
  static Context best_available();

  /// 0 if there is no usable driver.
  static int gpu_count();

  std::string name() const;
  bool is_gpu() const;
  /// -1 on the CPU.
  int ordinal() const;
  /// 90 for sm_90; 0 on the CPU.
  std::uint32_t architecture() const;
  std::uint32_t multiprocessor_count() const;

  /// On a GPU, CUDA's own default stream.
  Stream default_stream() const;
  Stream new_stream() const;

  /// The device memory that the pool holds, in use or not.
  std::size_t reserved_bytes() const;
  /// Gives the pool's unused memory back to the system.
  void trim_pool() const;

  /// Null on the CPU, as all native handles are.
  CUctx_st* native_handle() const;

  friend bool operator==(const Context&, const Context&) = default;

 private:
  friend detail::Internals;
  explicit Context(std::shared_ptr<detail::Runtime> runtime) : runtime_(std::move(runtime)) {}

  detail::Shared<detail::Runtime> runtime_;
};

/// A point in a stream's work.
class Event {
 public:
  /// Whether the work before it is over.
  bool ready() const;
  void sync() const;
  /// Waits for both events.
  float milliseconds_since(const Event& start) const;

  CUevent_st* native_handle() const;

 private:
  friend detail::Internals;
  friend Stream;
  explicit Event(std::shared_ptr<detail::Marker> marker) : marker_(std::move(marker)) {}

  detail::Shared<detail::Marker> marker_;
};

/// Runs its work in order. Work on different streams overlaps, except where it conflicts over memory.
class Stream {
 public:
  /// Wraps a `CUstream` or `cudaStream_t` of this context. The owner may destroy it after its last use here.
  static Stream borrow(const Context& context, void* handle);

  Context context() const;

  void sync() const;
  Event record() const;
  /// Holds back this stream's later work until the event. It does not block the caller.
  void wait(const Event& event) const;

  CUstream_st* native_handle() const;

 private:
  friend detail::Internals;
  friend Context;
  Stream(std::shared_ptr<detail::Runtime> runtime, std::shared_ptr<detail::Timeline> timeline)
      : runtime_(std::move(runtime)), timeline_(std::move(timeline)) {}

  detail::Shared<detail::Runtime> runtime_;
  detail::Shared<detail::Timeline> timeline_;
};

}  // namespace oxide
