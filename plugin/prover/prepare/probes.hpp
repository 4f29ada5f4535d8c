// Calls that the prover puts into a kernel, to keep what flattening would lose.
#pragma once

#include "prover/prover.hpp"

namespace llvm {
class CallBase;
class Value;
}  // namespace llvm

namespace oxide::prover {

enum class Probe {
  None,
  /// (i64 index, i64 limit): the subscript of an array, which must be below the limit.
  Subscript,
  /// (integer value): a loop variable takes this value, which a witness can then quote. (): its loop is over.
  Variable,
  /// (ptr): keeps a local in memory.
  Pin,
};

/// While locals are still in memory.
void probe_arrays(llvm::Function& function, Dialect dialect);
void probe_loop_variables(llvm::Function& function);

Probe probe_of(const llvm::CallBase& call);
/// The array or the variable that a probe is about.
std::string probe_name(const llvm::CallBase& call);
bool have_same_name(const llvm::CallBase& probe, const llvm::CallBase& other);

/// A variable's name in the source, from its name in the IR.
std::string source_name(const llvm::Value& value);

}  // namespace oxide::prover
