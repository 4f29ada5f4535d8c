// Two copies of a loop, and a branch between them.
#pragma once

#include <llvm/ADT/ArrayRef.h>

namespace llvm {
class DominatorTree;
class Loop;
class LoopInfo;
class Value;
}  // namespace llvm

namespace oxide::lowering {

/// Makes `loop`, which is in simplified form, run only if one of the tests holds, and returns the copy that runs
/// otherwise. A test is computed only if those before it fail. The copy is taken to be rare, so it is kept small.
/// `dominators` is out of date afterwards.
llvm::Loop* copy_loop(llvm::Loop& loop, llvm::ArrayRef<llvm::Value*> tests, llvm::DominatorTree& dominators,
                      llvm::LoopInfo& loops);

}  // namespace oxide::lowering
