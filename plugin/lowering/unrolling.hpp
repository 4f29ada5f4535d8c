// Keeps more loads in flight in small loops than Clang does by itself.
#pragma once

#include <llvm/IR/PassManager.h>

namespace oxide::lowering {

/// Asks for the unrolling of each small, counted, innermost loop that loads and has no check, call or pragma.
struct RequestUnrolling : llvm::PassInfoMixin<RequestUnrolling> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);
};

}  // namespace oxide::lowering
