// A launch, and what goes wrong in it.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include "prover/model/objects.hpp"

namespace llvm {
class CallBase;
class Instruction;
}  // namespace llvm

namespace oxide::prover {

/// What global memory holds at the start.
enum class Fill {
  Zeros,
  /// Large, and as far apart as each type allows: an index that is read from it collides only if any would.
  Scattered,
};

struct Trial {
  manifest::Extents block{1, 1, 1};
  manifest::Extents grid{1, 1, 1};
  manifest::Extents cluster{1, 1, 1};
  std::uint32_t shared_bytes = 0;
  std::vector<std::uint8_t> arguments;
  /// The blocks to run. Running only some is the start of a run of them all.
  std::vector<manifest::Extents> blocks;
  Fill fill = Fill::Zeros;
  /// The arguments' integers by name.
  std::vector<std::pair<std::string, std::int64_t>> named;
};

/// The loop variables in force, outermost first: the probe that names each, and its value.
using LoopValues = llvm::SmallVector<std::pair<const llvm::CallBase*, std::int64_t>, 2>;

/// One thread at one instruction.
struct Moment {
  /// Null for a thread that has left the kernel.
  const llvm::Instruction* at = nullptr;
  manifest::Extents block{};
  manifest::Extents thread{};
  LoopValues variables;
  bool writes = false;
  bool is_atomic = false;
  bool is_unfinished = false;
};

struct Witness {
  enum class Kind { Race, BeforeOwnerStarts, AfterOwnerEnds, Absent, OutsideOwnMask, OutOfBounds };

  Kind kind = Kind::Race;
  /// The earlier access, the thread that waits, or the only thread.
  Moment first;
  Moment second;
  /// In bytes, or in elements for a subscript. For a warp operation, its mask.
  std::int64_t offset = 0;
  /// In the same unit.
  std::int64_t size = 0;
  /// Whether the later thread read the place and is writing it back.
  bool accumulates = false;
  Trial trial;
};

}  // namespace oxide::prover
