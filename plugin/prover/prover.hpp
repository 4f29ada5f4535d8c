// Proves one kernel free of races, divergence and out-of-bounds access. Prints nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "manifest/model.hpp"

namespace llvm {
class DILocation;
class Function;
}  // namespace llvm

namespace oxide::prover {

enum class Dialect {
  /// Whatever the proof assumes goes into the contract.
  Oxide,
  /// No launcher enforces a contract, so the proof makes the documented assumptions instead.
  PlainCuda,
};

struct Task {
  /// Unoptimised, with line tables and value names. The prover flattens and rewrites it.
  llvm::Function& function;
  /// One `Param` for each argument of the function. Its contract holds the declared `block` and `expects`.
  const manifest::Kernel& kernel;
  Dialect dialect = Dialect::Oxide;
  std::optional<manifest::Extents> grid;
  std::optional<std::uint32_t> shared_bytes;
};

enum class FindingKind {
  Race,
  DivergentBarrier,
  DivergentWarp,
  OutOfBounds,
  Unproven,
  /// No launch satisfies the kernel's `expects`.
  Unsatisfiable,
};

/// Locations keep their whole chain of inlined calls, and may be null.
struct Note {
  const llvm::DILocation* where = nullptr;
  std::string message;
};

struct Finding {
  FindingKind kind = FindingKind::Unproven;
  /// Whether a concrete witness shows it. Otherwise it only makes the verdict `unproven`.
  bool certain = false;
  const llvm::DILocation* where = nullptr;
  /// Without the diagnostic's id.
  std::string message;
  std::vector<Note> notes;
  /// A condition, in the contract grammar, with which as an `expects` the proof would go through.
  std::optional<std::string> suggested_expects;
  std::optional<manifest::Extents> suggested_block;
  /// For a certain finding, the launch that shows it: "blockDim.x", "gridDim.x", "n", "a.len()" and so on.
  std::vector<std::pair<std::string, std::int64_t>> witness;
};

struct Result {
  /// None means proved.
  std::vector<Finding> findings;
  manifest::Contract contract;
  bool writes_globals = false;
  /// Whether the proof took some signed arithmetic to wrap, so that the compiler must do so too.
  bool may_overflow = false;
};

Result prove(const Task& task);

}  // namespace oxide::prover
