// One attempt's view of a kernel: the facts at each point, and every access and synchronising call.
#pragma once

#include <llvm/ADT/SmallSet.h>

#include "prover/model/doubt.hpp"
#include "prover/model/values.hpp"

namespace oxide::prover {

/// The ways in which two threads of a launch may differ, or in which a value may differ between them. The low ten
/// bits are those of the thread's flat number in its block, so `size - 1` stands for an aligned group of that size.
using Spread = unsigned;
inline constexpr Spread kSameThread = 0;
inline constexpr Spread kWithinWarp = kWarpSize - 1;
inline constexpr Spread kWithinBlock = kMaxBlockThreads - 1;
inline constexpr Spread kWithinCluster = 2 * kMaxBlockThreads - 1;
inline constexpr Spread kWithinGrid = 4 * kMaxBlockThreads - 1;

/// The threads among which an atomic access is atomic.
Spread atomic_scope(const llvm::Instruction& access);

struct Access {
  enum class Mode { Read, Write, Atomic };
  /// Beside the queues of `ir::Queue`: it lasts until a wait on the barrier `completion`, or for ever.
  static constexpr unsigned kUntilBarrier = ir::kQueueCount;
  static constexpr unsigned kForever = ir::kQueueCount + 1;

  const llvm::Instruction* at = nullptr;
  Mode mode = Mode::Read;
  Target target;
  Polynomial bytes;
  std::uint64_t alignment = 1;
  bool writes = false;
  Spread scope = kWithinGrid;
  /// For an asynchronous access.
  std::optional<unsigned> queue;
  Target completion;
  /// For a tensor: the start and the extent in each dimension, in place of the offset. Empty means all of it.
  std::vector<std::pair<Polynomial, Polynomial>> box;
  bool is_tensor = false;
  /// It stands for something other than a load or store, so its range needs no bounds.
  bool is_notional = false;
};

class Model {
 public:
  Model(const Kernel& kernel, const Hypotheses& hypotheses, Resources& resources);

  const Kernel& kernel;
  const Hypotheses hypotheses;
  Terms terms;
  Launch launch;
  Solver solver;
  Facts facts;
  Assumptions assumptions;
  Values values;

  /// What trusted code writes, which may well be in a race.
  llvm::SmallSet<ObjectId, 4> written_on_trust;
  /// Those outside trusted code. In reverse post-order, like the next two.
  std::vector<Access> accesses;
  /// Barriers, warp operations, commits, waits, and the markers that are not about one access.
  std::vector<const llvm::CallBase*> synchronisations;
  /// Subscripts, bounds checks and alignments, each with the condition that should hold.
  std::vector<std::pair<const llvm::CallBase*, Formula>> conditions;
  std::vector<Doubt> doubts;
  /// The calls on mbarriers whose phases are in doubt. A wait among them may end early, or never.
  llvm::SmallPtrSet<const llvm::Instruction*, 4> out_of_phase;

  /// Whether a value is computed from what memory holds.
  bool comes_from_memory(const Polynomial& value) const;

 private:
  void read_block(Block block, const Fact*& known);
  void read_call(const llvm::CallBase& call, const Fact*& known);
  void read_unknown_call(const llvm::CallBase& call);
  void read_tensor_copy(const llvm::CallBase& call, bool loads);
  void read_printf(const llvm::CallBase& call);
  void add_access(const llvm::Value& pointer, Access access);
  void add_shared_access(const llvm::Value& pointer, Access access);
  Polynomial unsigned_operand(const llvm::CallBase& call, unsigned position);
  void doubt(const llvm::Instruction& at, std::string claim, std::string missing);
};

}  // namespace oxide::prover
