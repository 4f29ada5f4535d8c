// Brings a kernel into the form that the prover reads.
#pragma once

#include <array>
#include <optional>

#include "ir/flatten.hpp"
#include "prover/prover.hpp"

namespace llvm {
class CallBase;
class Value;
}  // namespace llvm

namespace oxide::prover {

/// Calls that the prover puts in for itself.
enum class Probe {
  None,
  /// (i64 index, i64 limit): the subscript of an array, which must be below the limit.
  Subscript,
  /// (integer value): a loop variable takes this value, which a witness can then quote. (): its loop is over.
  Variable,
  /// (ptr): keeps a local in memory.
  Pin,
};

Probe probe_of(const llvm::CallBase& call);
/// The array or the variable that a probe is about.
std::string probe_name(const llvm::CallBase& call);

bool have_same_name(const llvm::CallBase& probe, const llvm::CallBase& other);

/// Which dimensions of the launch the kernel's own code asks about.
struct DimensionsRead {
  std::array<bool, 3> block{};
  std::array<bool, 3> grid{};
  bool uses_warps = false;
  bool uses_clusters = false;
};

std::optional<ir::FlattenFailure> prepare(const Task& task, DimensionsRead& read);

/// A variable's name in the source, from its name in the IR.
std::string source_name(const llvm::Value& value);

}  // namespace oxide::prover
