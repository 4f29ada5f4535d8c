// What the GPU and the CPU each provide. A back end runs what it is given: it checks no contract and knows no hazard.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <oxide/host/memory.hpp>
#include <oxide/host/module_image.hpp>
#include <oxide/host/tensor_map.hpp>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "manifest/condition.hpp"
#include "manifest/cpu_image.hpp"
#include "manifest/model.hpp"

struct CUmod_st;

namespace oxide::detail {

using manifest::LaunchShape;

/// Exact once each extent is within a launch's limits.
inline std::uint64_t volume(const manifest::Extents& extents) {
  return std::uint64_t{extents[0]} * extents[1] * extents[2];
}

/// Addresses, which are unique across host and devices.
using Range = std::span<std::byte>;

/// What keeps one kernel from being launched.
struct FunctionLimits {
  std::uint32_t threads = 0;
  std::uint32_t dynamic_shared_bytes = 0;
  std::uint32_t cluster_blocks = 0;
  /// An operation that this back end cannot run.
  std::string lacks;
};

class Function {
 public:
  virtual ~Function() = default;
  virtual FunctionLimits limits() const = 0;
  /// How many blocks of this shape run at once.
  virtual std::uint32_t resident_blocks(const LaunchShape& shape) const = 0;
};

/// One image, loaded. It must outlive the work that uses it.
class Program {
 public:
  virtual ~Program() = default;
  /// In the order of the manifest that it was loaded with.
  virtual Function& function(std::size_t kernel) = 0;
  /// Empty if there is none.
  virtual Range global(const char* symbol) const = 0;
  virtual CUmod_st* native_handle() const { return nullptr; }
};

/// A graph, ready to run.
class Recording {
 public:
  virtual ~Recording() = default;
  virtual CUgraphExec_st* native_handle() const { return nullptr; }
};

// A command's spans need last only until it has been submitted or recorded.
struct Launch {
  Function* function;
  LaunchShape shape;
  std::span<const std::byte> arguments;
  /// One for each of the manifest's regions.
  std::span<const Range> regions;
};
struct Copy {
  Range destination;
  const std::byte* source;
};
struct Zero {
  Range destination;
};
using Command = std::variant<Launch, Copy, Zero>;

struct GraphNode {
  const Command* command;
  /// Positions of earlier nodes.
  std::vector<std::size_t> after;
};

/// A point in a queue. Once a kernel has trapped, every method throws.
class Marker {
 public:
  virtual ~Marker() = default;
  virtual bool reached() const = 0;
  virtual void wait() const = 0;
  /// Both are timed markers of this back end, and have been reached.
  virtual float milliseconds_since(const Marker& start) const = 0;
  virtual CUevent_st* native_handle() const { return nullptr; }
};

/// Runs commands in order. Its work goes on after it is destroyed.
class Queue {
 public:
  virtual ~Queue() = default;
  /// Throws LaunchError if its owner has made it record work for later, beyond the library's ordering and lifetimes.
  virtual void refuse_if_captured() const {}
  virtual void submit(const Command& command) = 0;
  virtual void replay(const Recording& recording) = 0;
  virtual std::shared_ptr<Marker> mark(bool timed) = 0;
  /// The marker may be another device's, but is of this back end.
  virtual void follow(const std::shared_ptr<Marker>& marker) = 0;
  virtual void sync() = 0;

  /// Device memory, in this queue's order. Null if there is too little.
  virtual std::byte* allocate(std::size_t bytes) = 0;
  virtual void free(Range memory) noexcept = 0;

  virtual CUstream_st* native_handle() const { return nullptr; }
};

struct DeviceInfo {
  std::string name;
  /// -1 for the CPU.
  int ordinal = -1;
  std::uint32_t architecture = 0;
  std::uint32_t multiprocessors = 1;
  CUctx_st* native_handle = nullptr;
};

/// A kernel that the CUDA runtime has loaded.
struct RegisteredKernel {
  CUmod_st* module = nullptr;
  std::string symbol;
  std::string manifest;
};

/// Any thread may call it. What it makes may outlive it.
class Backend {
 public:
  virtual ~Backend() = default;
  virtual const DeviceInfo& info() const = 0;

  virtual std::unique_ptr<Queue> create_queue() = 0;
  virtual std::unique_ptr<Queue> default_queue() = 0;
  virtual std::unique_ptr<Queue> borrow_queue(void* handle) = 0;

  /// Pinned or managed. Null if there is too little.
  virtual std::shared_ptr<std::byte> allocate_host(MemoryKind kind, std::size_t bytes) = 0;
  virtual std::size_t reserved_bytes() const = 0;
  virtual void trim_pool() = 0;
  /// Lets the other device copy to and from this one's memory directly, where the hardware can.
  virtual void share_memory_with(const Backend& /*other*/) {}

  /// The manifest must outlive the program.
  virtual std::unique_ptr<Program> load(const CodeImage& image, const manifest::Manifest& manifest) = 0;
  virtual RegisteredKernel find_registered(const void* stub) = 0;
  virtual std::unique_ptr<Program> borrow_program(CUmod_st* module, const manifest::Manifest& manifest) = 0;

  virtual std::unique_ptr<Recording> record(std::span<const GraphNode> nodes) = 0;

  /// The tensor has passed the hardware's rules.
  virtual DescriptorBytes encode(const cpu::TensorMap& tensor) const = 0;
};

/// Throws DeviceError, saying whether it is the driver or the GPU that is missing.
std::unique_ptr<Backend> make_gpu_backend(int ordinal);
/// Throws DeviceError if there is no usable driver.
int count_gpus();

std::unique_ptr<Backend> make_cpu_backend(std::string name);

}  // namespace oxide::detail
