#include "prover/prepare/waits.hpp"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "ir/flatten.hpp"
#include "ir/operations.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;
using ir::Op;

CallBase* final_wait(BasicBlock& block) {
  auto* call = dyn_cast_or_null<CallBase>(block.getTerminator()->getPrevNode());
  return call && block.getSingleSuccessor() && ir::classify(*call).op == Op::MbarrierWait && !ir::is_trusted(*call)
             ? call
             : nullptr;
}

}  // namespace

void merge_waits(Function& function) {
  for (BasicBlock& block : make_early_inc_range(function)) MergeBlockIntoPredecessor(&block);
  for (BasicBlock& join : function) {
    if (!join.hasNPredecessors(2)) continue;
    CallBase* first = final_wait(**pred_begin(&join));
    CallBase* second = final_wait(**std::next(pred_begin(&join)));
    if (!first || !second || !isa<Constant>(first->getArgOperand(0)) ||
        first->getArgOperand(0) != second->getArgOperand(0))
      continue;
    PHINode* token = PHINode::Create(first->getArgOperand(1)->getType(), 2, "token", join.begin());
    for (CallBase* wait : {first, second}) token->addIncoming(wait->getArgOperand(1), wait->getParent());
    first->setArgOperand(1, token);
    first->moveBefore(join.getFirstNonPHIIt());
    second->eraseFromParent();
  }
}

}  // namespace oxide::prover
