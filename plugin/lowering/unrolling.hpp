// Asks for the unrolling that a GPU needs, and that Clang would not do by itself. A user's pragma has the last word.
#pragma once

#include <llvm/IR/PassManager.h>

namespace oxide::lowering {

/// Loops of constant length that index a local array, so that it can live in registers.
struct UnrollOverLocalArrays : llvm::PassInfoMixin<UnrollOverLocalArrays> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);
};

/// Small, counted, innermost loops that load from slices, so that more loads are in flight.
struct UnrollOverSlices : llvm::PassInfoMixin<UnrollOverSlices> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);
};

}  // namespace oxide::lowering
