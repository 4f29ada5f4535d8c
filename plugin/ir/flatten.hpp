// A kernel as one function in SSA form.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace llvm {
class DILocation;
class Function;
class Instruction;
}  // namespace llvm

namespace oxide::ir {

/// The most instructions that a flattened kernel may have.
inline constexpr unsigned kMaxInstructions = 200'000;

struct FlattenFailure {
  const llvm::DILocation* where = nullptr;
  std::string reason;
};

/// Chances to see the locals while they are still in memory. Each may be called more than once.
struct FlattenHooks {
  std::function<void(llvm::Function&)> before_promoting_scalars;
  std::function<void(llvm::Function&)> before_splitting_aggregates;
};

/// Inlines every call that has a body, other than primitives, and promotes locals to registers. It changes no other
/// function, and removes no access to memory that threads may share. Fails on recursion outside `unsafe` or past
/// `kMaxInstructions`, and leaves a valid function either way.
std::optional<FlattenFailure> flatten(llvm::Function& kernel, const FlattenHooks& hooks = {});

/// Moves structs and arrays with constant indices into registers.
void split_aggregates(llvm::Function& function);

/// Folds constant values and branches. Unlike LLVM's simplifiers, it draws nothing from undefined behaviour.
void fold_constants(llvm::Function& function);

/// Marks an instruction as lying in an `unsafe` region. What is inlined through a marked call is marked too.
void mark_trusted(llvm::Instruction& instruction);
bool is_trusted(const llvm::Instruction& instruction);

}  // namespace oxide::ir
