#include "lowering/loop_copy.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace oxide::lowering {

using namespace llvm;

namespace {

/// Puts a branch on the test before the block's own. Returns the block that follows if it fails.
BasicBlock* branch_on(Value* test, BasicBlock& block, BasicBlock& passed) {
  BasicBlock* failed = block.splitBasicBlock(block.getTerminator());
  block.getTerminator()->eraseFromParent();
  IRBuilder<> builder(&block);
  // A test may rest on values that the loop would never have used, and that are poison.
  builder.CreateCondBr(builder.CreateFreeze(test), &passed, failed);
  return failed;
}

/// Moves down the arithmetic that only `later` needs.
void sink_into(BasicBlock& later, BasicBlock& earlier) {
  const auto is_later = [&](const User* user) { return cast<Instruction>(user)->getParent() == &later; };
  for (Instruction& instruction : make_early_inc_range(reverse(earlier))) {
    if (isa<BinaryOperator, CastInst, ICmpInst, SelectInst>(instruction) && all_of(instruction.users(), is_later)) {
      instruction.moveBefore(later.begin());
    }
  }
}

}  // namespace

Loop* copy_loop(Loop& loop, ArrayRef<Value*> tests, DominatorTree& dominators, LoopInfo& loops) {
  formLCSSARecursively(loop, dominators, &loops, nullptr);
  BasicBlock* entry = loop.getLoopPreheader();
  BasicBlock* preheader = SplitBlock(entry, entry->getTerminator(), &dominators, &loops);

  ValueToValueMapTy copies;
  SmallVector<BasicBlock*> blocks;
  Loop* copy = cloneLoopWithPreheader(preheader, entry, &loop, copies, ".checked", &loops, &dominators, blocks);
  remapInstructionsInBlocks(blocks, copies);
  entry->getTerminator()->setSuccessor(0, copy->getLoopPreheader());
  BasicBlock* block = entry;
  for (Value* test : tests) {
    BasicBlock* next = branch_on(test, *block, *preheader);
    if (block != entry) sink_into(*block, *entry);
    block = next;
  }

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

  LLVMContext& context = entry->getContext();
  MDNode* no_unrolling = MDNode::get(context, MDString::get(context, "llvm.loop.unroll.runtime.disable"));
  for (Loop* part : copy->getLoopsInPreorder()) {
    part->setLoopID(makePostTransformationMetadata(context, part->getLoopID(), {}, {no_unrolling}));
  }
  return copy;
}

}  // namespace oxide::lowering
