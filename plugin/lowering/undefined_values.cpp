#include "lowering/undefined_values.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace oxide::lowering {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

bool may_be_out_of_range(Instruction& instruction) {
  if (!instruction.isShift()) return isa<FPToSIInst, FPToUIInst>(instruction);
  const unsigned bits = instruction.getType()->getScalarSizeInBits();
  return !match(instruction.getOperand(1), m_SpecificInt_ICMP(ICmpInst::ICMP_ULT, APInt(bits, bits)));
}

void freeze(Instruction& instruction) {
  auto* frozen = new FreezeInst(&instruction, "", std::next(instruction.getIterator()));
  instruction.replaceUsesWithIf(frozen, [&](const Use& use) { return use.getUser() != frozen; });
}

void zero(AllocaInst& local) {
  if (!local.isStaticAlloca()) return;
  IRBuilder<> builder(&*local.getParent()->getFirstNonPHIOrDbgOrAlloca());
  if (!local.comesBefore(&*builder.GetInsertPoint())) builder.SetInsertPoint(local.getNextNode());
  builder.CreateMemSet(&local, builder.getInt8(0), *local.getAllocationSize(local.getDataLayout()), local.getAlign());
}

}  // namespace

void fix_undefined_values(Function& function) {
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(function)))) {
    for (Use& operand : instruction->operands()) {
      if (isa<UndefValue>(operand) && operand->getType()->isSingleValueType() && !operand->getType()->isVectorTy()) {
        operand = Constant::getNullValue(operand->getType());
      }
    }
    if (isa<LifetimeIntrinsic>(instruction)) {
      instruction->eraseFromParent();
    } else if (auto* local = dyn_cast<AllocaInst>(instruction)) {
      zero(*local);
    } else if (may_be_out_of_range(*instruction)) {
      freeze(*instruction);
    }
  }
}

}  // namespace oxide::lowering
