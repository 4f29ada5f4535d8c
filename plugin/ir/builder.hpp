// Building the replacement of an instruction.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "ir/flatten.hpp"

namespace oxide::ir {

/// Inserts before an instruction, with its source location and its trust.
class Replacer : public llvm::IRBuilder<llvm::ConstantFolder, llvm::IRBuilderCallbackInserter> {
 public:
  explicit Replacer(llvm::Instruction& original)
      : IRBuilder(original.getContext(), llvm::ConstantFolder(),
                  llvm::IRBuilderCallbackInserter([trusted = is_trusted(original)](llvm::Instruction* made) {
                    if (trusted) mark_trusted(*made);
                  })),
        original_(original) {
    SetInsertPoint(&original);
  }

  /// `result` is ignored where the original gives none.
  void replace(llvm::Value* result) {
    if (!original_.getType()->isVoidTy()) original_.replaceAllUsesWith(result);
    original_.eraseFromParent();
  }

  llvm::Value* compare_exchange(llvm::Value* pointer, llvm::Value* expected, llvm::Value* desired,
                                llvm::AtomicOrdering ordering, llvm::SyncScope::ID scope) {
    const auto on_failure = llvm::AtomicCmpXchgInst::getStrongestFailureOrdering(ordering);
    return CreateExtractValue(CreateAtomicCmpXchg(pointer, expected, desired, {}, ordering, on_failure, scope), 0);
  }

 private:
  llvm::Instruction& original_;
};

}  // namespace oxide::ir
