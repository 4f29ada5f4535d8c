// The one table of GPU operations. The prover gives each a meaning, and the CPU executor an implementation.
#pragma once

#include <string>

namespace llvm {
class CallBase;
class Function;
class Value;
}  // namespace llvm

namespace oxide::ir {

/// What a call does, whether it is an NVVM intrinsic, inline PTX, or a function of `oxide::primitive`.
/// A primitive has the name of its enumerator in snake case, and takes the operands that are listed here.
enum class Op {
  /// Anything else. Nothing that holds one is proved.
  Unknown,
  /// Touches no memory, and gives equal results for equal operands.
  Pure,
  /// Touches no memory of the program's, and gives any result: clocks, printf, sleeps.
  Arbitrary,
  Fence,
  Assume,
  Trap,

  // Special registers: see `Operation::dimension`.
  ThreadIndex,
  BlockIndex,
  BlockSize,
  GridSize,
  LaneIndex,
  WarpSize,
  ClusterRank,
  ClusterSize,
  DynamicSharedBytes,

  BlockBarrier,
  /// `__syncthreads_count` and its kin. The predicate is the last operand.
  BlockVote,
  /// (id, threads)
  NamedBarrierSync,
  NamedBarrierArrive,
  /// Primitives: ()
  ClusterSync,
  GridSync,

  // Warp operations: the lane mask is the first operand. See `Operation::variant`.
  WarpSync,
  Shuffle,
  Vote,
  Match,
  WarpReduce,
  ActiveMask,

  // Markers: primitives with no body, which lowering replaces or erases.
  /// (uint64 index, uint64 length): traps unless index < length.
  CheckBounds,
  /// (bool condition): traps unless it holds.
  Check,
  /// (pointer, uint32 alignment): the contract, or the proof, must make the pointer so aligned.
  Aligned,
  /// (uint32 threads): each aligned group of so many threads must arrive whole; 0 is the block. Orders no memory.
  Converged,
  /// (uint64 value, uint32 threads): each aligned group of so many threads must give the same value.
  Uniform,
  /// (uint32 event, uint32 amount): an `Event`, which the hardware allows only in certain orders.
  Sequenced,
  /// (pointer, uint32 bytes): the footprint of the trusted assembly beside it.
  Reads,
  Writes,
  /// (uint32 queue, pointer, uint32 bytes): a read that lasts until this thread has waited for it.
  AsyncReads,
  /// (uint32 queue): closes a group of this thread's asynchronous accesses.
  AsyncCommit,
  /// (uint32 queue, uint32 pending): all but the newest `pending` groups are over.
  AsyncWait,
  /// (pointer, uint32 bytes): for the whole kernel, only a trusted interior may touch these bytes.
  Reserves,
  /// (pointer): ends the object that `Guarded` returned. No asynchronous read of it may be pending.
  Released,
  /// (pointer, uint32 bytes) -> pointer: a read-only object whose ordering the library's trusted interior vouches for.
  Guarded,

  // `cp.async`, as intrinsics: (destination, source[, source bytes]), (), and (pending). See `bytes`.
  CopyAsync,
  CopyAsyncCommit,
  CopyAsyncWait,
  CopyAsyncWaitAll,

  // Primitives whose bodies are PTX. Their pointers are generic.
  /// (pointer, uint32 rank) -> pointer
  MapSharedRank,
  /// (barrier, uint32 count)
  MbarrierInit,
  /// (barrier)
  MbarrierInval,
  /// (barrier) -> uint64 token
  MbarrierArrive,
  /// (barrier, uint32 bytes) -> uint64 token
  MbarrierArriveExpectTx,
  /// (barrier, uint32 rank): arrives on the same barrier in another block of the cluster.
  MbarrierArriveRemote,
  /// (barrier, uint64 token)
  MbarrierWait,
  /// (barrier, uint32 parity)
  MbarrierWaitParity,
  /// <Rank>(destination, uint32 bytes, descriptor, barrier, uint32 multicast mask or 0, int32 c0, ..., int32 c4)
  TmaLoad,
  /// <Rank, Box...>(source, uint32 bytes, descriptor, int32 c0, ..., int32 c4, uint32 box0, ..., uint32 box4).
  /// It reads its source in the queue `kBulkQueue`.
  TmaStore,
};

/// The queues of `AsyncReads` and its kin.
enum Queue : unsigned { kCopyQueue, kBulkQueue, kWgmmaQueue, kTensorMemoryQueue, kQueueCount };

/// The events of `Sequenced`.
enum Event : unsigned { kAsksToCancel, kIsRefused, kAllocatesColumns, kRaisesRegisters, kLowersRegisters };

enum class Variant { None, Index, Up, Down, Butterfly, All, Any, Uniform, Ballot, Count };

struct Operation {
  Op op = Op::Unknown;
  /// 0 to 2, for x to z.
  unsigned dimension = 0;
  Variant variant = Variant::None;
  /// How much a `CopyAsync` writes.
  unsigned bytes = 0;
};

Operation classify(const llvm::CallBase& call);

/// The callee's demangled name, or the assembly's first instruction, for messages.
std::string describe(const llvm::CallBase& call);

/// Whether the table knows this function of `oxide::primitive`, so that it must stay a call until lowering.
bool is_primitive(const llvm::Function& function);

/// Those whose first operand names the lanes that take part.
constexpr bool is_warp_operation(Op op) { return op >= Op::WarpSync && op <= Op::WarpReduce; }

/// Barriers and warp operations.
constexpr bool is_collective(Op op) { return (op >= Op::BlockBarrier && op <= Op::WarpReduce) || op == Op::Converged; }

/// The instructions through which the prover follows an integer to its sources. It stops at memory, floats and calls.
bool is_integer_arithmetic(const llvm::Value& value);

/// Whether the operation only informs the prover, and leaves no code.
bool is_marker(Op op);

/// Rewrites the inline PTX and NVVM intrinsics that have an equivalent in plain IR (loads, stores, atomics, fences,
/// special registers, address conversions, shuffles, barriers, `cp.async`), and libdevice's integer functions.
/// Cache hints are lost, so this is for the prover and the CPU executor, not for code that a GPU runs.
void normalize(llvm::Function& function);

}  // namespace oxide::ir
