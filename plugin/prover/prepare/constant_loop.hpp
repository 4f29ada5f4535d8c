// Runs the part of a loop that constants decide, one iteration at a time.
#pragma once

#include <llvm/ADT/DenseMap.h>

namespace llvm {
class ConstantInt;
class Loop;
class Value;
}  // namespace llvm

namespace oxide::prover {

class ConstantLoop {
 public:
  using Variables = llvm::SmallDenseMap<llvm::Value*, llvm::ConstantInt*>;

  /// The loop has a preheader and one latch.
  explicit ConstantLoop(const llvm::Loop& loop);

  /// In the current iteration. Null unless constants decide it.
  llvm::ConstantInt* value_of(llvm::Value* value) { return value_of(value, 0); }
  void advance();
  const Variables& variables() const { return variables_; }

  /// The header's phis that `value_of` has needed since the last call, with their current values.
  Variables take_used_variables() { return std::exchange(used_, Variables()); }

 private:
  llvm::ConstantInt* value_of(llvm::Value* value, unsigned depth);

  const llvm::Loop& loop_;
  Variables variables_;
  Variables used_;
};

}  // namespace oxide::prover
