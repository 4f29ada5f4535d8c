#include "prover/prepare/pointer_loops.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace oxide::prover {
namespace {

using namespace llvm;

void count_pointer_loop(ICmpInst& test) {
  const DataLayout& layout = test.getDataLayout();
  const auto split = [&](Value* pointer) {
    std::int64_t offset = 0;
    Value* base = GetPointerBaseWithConstantOffset(pointer, offset, layout);
    return std::pair(base, offset);
  };
  const auto [walker, lead] = split(test.getOperand(0));
  const auto [array, end] = split(test.getOperand(1));
  auto* phi = dyn_cast<PHINode>(walker);
  if (!phi || phi->getNumIncomingValues() != 2 || array->getType() != phi->getType()) return;
  const unsigned entry = split(phi->getIncomingValue(0)).first == phi ? 1 : 0;
  const auto [first, start] = split(phi->getIncomingValue(entry));
  const auto [stepped, stride] = split(phi->getIncomingValue(1 - entry));
  if (first != array || stepped != phi) return;

  IRBuilder<> build(phi);
  PHINode* offset = build.CreatePHI(build.getInt64Ty(), 2);
  build.SetInsertPoint(phi->getParent()->getFirstNonPHIIt());
  Value* next = build.CreateAdd(offset, build.getInt64(stride));
  offset->addIncoming(build.getInt64(start), phi->getIncomingBlock(entry));
  offset->addIncoming(next, phi->getIncomingBlock(1 - entry));
  phi->replaceAllUsesWith(build.CreatePtrAdd(array, offset));
  phi->eraseFromParent();
  test.setOperand(0, lead == stride ? next : offset);
  test.setOperand(1, build.getInt64(lead == stride ? end : end - lead));
}

}  // namespace

void count_pointer_loops(Function& function) {
  SmallVector<ICmpInst*> tests;
  for (Instruction& instruction : instructions(function)) {
    auto* test = dyn_cast<ICmpInst>(&instruction);
    if (test && test->isEquality() && test->getOperand(0)->getType()->isPointerTy()) tests.push_back(test);
  }
  for (ICmpInst* test : tests) count_pointer_loop(*test);
}

}  // namespace oxide::prover
