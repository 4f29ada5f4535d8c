// Questions that depend only on a thread's place in its block, answered by listing the threads.
#pragma once

#include "prover/model/model.hpp"

namespace oxide::prover {

/// The lanes that a warp operation names.
struct LaneMask {
  /// By flat thread number, and zero for threads that cannot get there. Empty for the whole warp, or if unknown.
  std::vector<std::uint32_t> by_thread;
  /// Where each thread names exactly its own aligned group of lanes.
  std::optional<Spread> group;
};

/// The lane that a shuffle reads, by the rules of `shfl.sync`.
unsigned source_lane(ir::Variant variant, int lane, int distance, int control);

class Lanes {
 public:
  explicit Lanes(Model& model) : model_(model) {}

  /// Whether the thread's place decides these atoms, and the threads can be listed.
  bool is_listable(llvm::ArrayRef<AtomId> atoms) const;
  std::optional<Int> in_thread(const Polynomial& value, unsigned flat) const;
  std::optional<bool> in_thread(const Formula& condition, unsigned flat) const;
  /// The bits of the flat number that a listable value depends on.
  Spread spread(const Polynomial& value) const;
  Spread spread(const Formula& condition) const;

  /// The threads that conditions on their place do not keep from the instruction.
  std::vector<unsigned> threads_at(const llvm::Instruction& instruction) const;
  const LaneMask& mask(const llvm::CallBase& operation);

 private:
  Model& model_;
  std::map<const llvm::CallBase*, LaneMask> masks_;
};

}  // namespace oxide::prover
