// A copy of a function to rewrite, which leaves its module again afterwards.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <memory>

namespace oxide::frontend {

inline auto scratch_copy(llvm::Function& function) {
  const auto erase = [](llvm::Function* copy) { copy->eraseFromParent(); };
  llvm::ValueToValueMapTy values;
  return std::unique_ptr<llvm::Function, decltype(erase)>(llvm::CloneFunction(&function, values), erase);
}

}  // namespace oxide::frontend
