#include "lowering/loop_copy.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace oxide::lowering {

using namespace llvm;

Loop* copy_loop(Loop& loop, Value* condition, DominatorTree& dominators, LoopInfo& loops) {
  formLCSSARecursively(loop, dominators, &loops, nullptr);
  BasicBlock* test = loop.getLoopPreheader();
  BasicBlock* preheader = SplitBlock(test, test->getTerminator(), &dominators, &loops);

  ValueToValueMapTy copies;
  SmallVector<BasicBlock*> blocks;
  Loop* copy = cloneLoopWithPreheader(preheader, test, &loop, copies, ".checked", &loops, &dominators, blocks);
  remapInstructionsInBlocks(blocks, copies);
  // The condition may rest on values that the loop would never have used, and that are poison.
  Value* frozen = IRBuilder<>(test->getTerminator()).CreateFreeze(condition);
  ReplaceInstWithInst(test->getTerminator(), BranchInst::Create(preheader, copy->getLoopPreheader(), frozen));

  SmallVector<BasicBlock*> exits;
  loop.getUniqueExitBlocks(exits);
  for (BasicBlock* exit : exits) {
    for (PHINode& phi : exit->phis()) {
      for (const unsigned edge : seq(phi.getNumIncomingValues())) {
        Value* value = phi.getIncomingValue(edge);
        Value* copied = copies.lookup(value);
        phi.addIncoming(copied ? copied : value, cast<BasicBlock>(copies[phi.getIncomingBlock(edge)]));
      }
    }
  }

  LLVMContext& context = test->getContext();
  MDNode* no_unrolling = MDNode::get(context, MDString::get(context, "llvm.loop.unroll.runtime.disable"));
  for (Loop* part : copy->getLoopsInPreorder()) {
    part->setLoopID(makePostTransformationMetadata(context, part->getLoopID(), {}, {no_unrolling}));
  }
  return copy;
}

}  // namespace oxide::lowering
