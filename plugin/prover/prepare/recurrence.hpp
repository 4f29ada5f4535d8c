// How a loop variable changes from one iteration to the next, read off the instructions.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <optional>

namespace llvm {
class Instruction;
class Loop;
class PHINode;
class Value;
}  // namespace llvm

namespace oxide::prover {

/// The variable grows by the same sum each time round.
struct Progression {
  struct Addend {
    llvm::Value* value;
    std::int64_t scale;
  };

  llvm::SmallVector<Addend> addends;
  /// Every step is signed arithmetic at the variable's own width.
  bool is_signed_arithmetic = true;
  bool has_signed_step = false;
};

/// Addends may lie in the loop, but could all be computed before it.
std::optional<Progression> match_progression(const llvm::PHINode& phi, const llvm::Loop& loop);

/// The variable is multiplied or divided by a constant each time round.
struct Scaling {
  const llvm::Instruction* step;
  std::uint64_t factor;
  bool grows;
};

std::optional<Scaling> match_scaling(const llvm::PHINode& phi, const llvm::Loop& loop);

/// The variable grows by one of several constants each time round, as a count of the elements that pass a test does.
struct Tally {
  std::int64_t least;
  std::int64_t most;
};

std::optional<Tally> match_tally(const llvm::PHINode& phi, const llvm::Loop& loop);

/// The largest value of a variable that seems to go round a ring of constant size, or to be the depth of a stack. Only
/// a guess.
std::optional<std::int64_t> guess_last_index(const llvm::PHINode& phi);

bool is_used_after(const llvm::PHINode& phi, const llvm::Loop& loop);

/// Moves the addends of every progression out of its loop.
void hoist_addends(const llvm::Loop& loop);

}  // namespace oxide::prover
