// What code built for the CPU and the executor that runs it agree on. Compiled modules depend on every number and
// offset here: enumerators and trailing members may be added, with a new version, but nothing may move.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace oxide::cpu {

inline constexpr std::uint64_t kImageVersion = 1;

/// Of each block's shared memory, and of a module's globals.
inline constexpr std::uint64_t kMemoryAlignment = 1024;

/// The queues of `AsyncCommit` and `AsyncWait` that the executor's own copies are in.
enum Queue : std::uint32_t { kCopyQueue, kBulkQueue, kQueueCount };

/// What a kernel asks of the executor, and the operands that it passes.
enum class Request : std::uint32_t {
  // These end the launch.
  /// (index, length)
  FailBounds,
  FailAssertion,
  Trap,
  StackOverflow,

  /// (format, arguments), as for `vprintf` on a GPU.
  Print,
  /// (Rounded, Rounding, is double, a, b, c) -> result, all as bits.
  Round,
  /// (address, value): a loop has read this, and may be waiting for another thread to change it.
  /// The mode is `Count` if the loop ends regardless.
  Poll,

  /// (predicate) -> the vote named by `Site::mode`.
  BlockBarrier,
  /// (id, threads)
  NamedBarrierSync,
  NamedBarrierArrive,
  ClusterSync,
  GridSync,
  /// (threads)
  Converged,

  /// (mask)
  WarpSync,
  /// (mask, value, lane, clamp) -> value, and in bit 32 whether the lane was in range.
  Shuffle,
  /// (mask, value) -> the result named by `Site::mode`.
  Vote,
  Match,
  WarpReduce,
  ActiveMask,

  /// (destination, source, bytes, source bytes)
  CopyAsync,
  // The rest take the operands of the primitives of the same names.
  AsyncCommit,
  AsyncWait,
  MapSharedRank,
  MbarrierInit,
  MbarrierInval,
  MbarrierArrive,
  MbarrierArriveExpectTx,
  MbarrierArriveRemote,
  MbarrierWait,
  MbarrierWaitParity,
  TmaLoad,
  TmaStore,

  // Only in sanitized code.
  /// (address, bytes, alignment, the pointer that the address derives from, that object's size or 0), before it.
  Access,
  /// (address, whether it wrote), after an atomic access.
  Synchronize,
  Fence,
};

enum class Mode : std::uint32_t {
  None,
  // Shuffles.
  Index,
  Up,
  Down,
  Butterfly,
  // Votes, matches and reductions.
  All,
  Any,
  Uniform,
  Ballot,
  Count,
  Add,
  Min,
  Max,
  UnsignedMin,
  UnsignedMax,
  And,
  Or,
  Xor,
  // Accesses. A `Copy` reads bytes that may be padding, and an `Update` is an atomic read and write.
  Read,
  Copy,
  Write,
  Update,
};

enum class Scope : std::uint32_t { None, Block, Cluster, Device };
enum Ordering : std::uint32_t { kRelaxed = 0, kAcquire = 1, kRelease = 2 };
enum class Rounded : std::uint32_t { FusedMultiplyAdd, Divide, SquareRoot };
enum class Rounding : std::uint32_t { Nearest, Zero, Down, Up };

/// One place in a kernel that makes a request.
struct Site {
  Request request;
  Mode mode;
  /// Of an atomic access or a fence.
  Scope scope;
  std::uint32_t ordering;
  std::uint32_t line;
  std::uint32_t column;
  const char* file;
};

/// What a running kernel sees of the executor.
struct ThreadState {
  std::uint64_t (*request)(ThreadState* thread, const Site* site, const std::uint64_t* operands);
  std::byte* shared;
  std::byte* dynamic_shared;
  std::byte* globals;
  /// No function's frame may start below this.
  const std::byte* stack_limit;
  const std::byte* stack_end;
  std::array<std::uint32_t, 3> thread_index, block_index, block_size, grid_size, cluster_size;
  std::uint32_t cluster_rank;
  std::uint32_t dynamic_shared_bytes;
};

/// A variable, by its offset in shared memory or among the globals, or by its address if it is read-only data.
struct Variable {
  const char* symbol;
  /// As the source spells it.
  const char* name;
  std::uint64_t position;
  std::uint64_t bytes;
  std::uint64_t element_bytes;
};

template <class T>
struct Table {
  const T* first;
  std::uint64_t count;

  const T* begin() const { return first; }
  const T* end() const { return first + count; }
};

struct KernelCode {
  const char* symbol;
  /// The operation that keeps the kernel from running here, or null.
  const char* lacks;
  /// One of these is set. A kernel whose threads never wait for each other runs a whole block in one call.
  void (*run_thread)(ThreadState* thread, const std::byte* arguments);
  void (*run_block)(ThreadState* thread, const std::byte* arguments);
  std::uint64_t stack_bytes;
  /// Where dynamic shared memory starts.
  std::uint64_t static_shared_bytes;
  Table<Variable> shared;
};

struct Image {
  std::uint64_t version;
  /// Whether accesses make requests.
  std::uint64_t sanitized;
  /// As JSON text.
  const char* manifest;
  Table<KernelCode> kernels;
  /// Device and constant variables. Each loaded module has its own copy of `initial_globals`.
  Table<Variable> globals;
  Table<std::byte> initial_globals;
  Table<Variable> read_only;
};

/// The 128 bytes of a TMA descriptor on the CPU. Dimension 0 is the innermost. Elements out of range read as zero.
struct TensorMap {
  std::byte* data;
  std::array<std::uint64_t, 5> extents;
  /// In bytes; the first is the size of an element.
  std::array<std::uint64_t, 5> strides;
  std::array<std::uint32_t, 5> box;
  std::uint32_t rank;
  /// 0, 32, 64 or 128.
  std::uint32_t swizzle_bytes;
  std::array<std::uint32_t, 3> reserved;
};
static_assert(sizeof(TensorMap) == 128);

}  // namespace oxide::cpu
