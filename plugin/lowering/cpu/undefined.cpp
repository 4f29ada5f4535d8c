#include "lowering/cpu/undefined.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace oxide::lowering::cpu {

using namespace llvm;

namespace {

void define_division(BinaryOperator& division) {
  IRBuilder<> builder(&division);
  Value* divisor = division.getOperand(1);
  Type* type = divisor->getType();
  Value* faults = builder.CreateIsNull(divisor);
  if (division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem) {
    Value* minus_one = builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type));
    if (isa<Constant>(minus_one) && cast<Constant>(minus_one)->isNullValue() && cast<Constant>(faults)->isNullValue())
      return;
    Value* lowest = ConstantInt::get(type, APInt::getSignedMinValue(type->getScalarSizeInBits()));
    faults =
        builder.CreateOr(faults, builder.CreateAnd(minus_one, builder.CreateICmpEQ(division.getOperand(0), lowest)));
  }
  division.setOperand(1, builder.CreateSelect(faults, ConstantInt::get(type, 1), divisor));
}

/// PTX clamps the amount.
void define_shift(BinaryOperator& shift) {
  IRBuilder<> builder(&shift);
  Type* type = shift.getType();
  Value* most = ConstantInt::get(type, type->getScalarSizeInBits() - 1);
  Value* too_far = builder.CreateICmpUGT(shift.getOperand(1), most);
  if (isa<Constant>(too_far) && cast<Constant>(too_far)->isNullValue()) return;
  if (shift.getOpcode() != Instruction::AShr)
    shift.setOperand(0, builder.CreateSelect(too_far, Constant::getNullValue(type), shift.getOperand(0)));
  shift.setOperand(1, builder.CreateSelect(too_far, most, shift.getOperand(1)));
}

void define_conversion(Instruction& conversion) {
  IRBuilder<> builder(&conversion);
  const Intrinsic::ID id = isa<FPToSIInst>(conversion) ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat;
  replace(conversion, builder.CreateIntrinsic(conversion.getType(), id, {conversion.getOperand(0)}));
}

void define_local(AllocaInst& local) {
  if (const auto size = local.getAllocationSize(local.getDataLayout())) {
    IRBuilder<> builder(local.getParent(), local.isStaticAlloca() ? local.getParent()->getFirstNonPHIOrDbgOrAlloca()
                                                                  : std::next(local.getIterator()));
    builder.CreateMemSet(&local, builder.getInt8(0), *size, local.getAlign());
  }
}

void define(Instruction& instruction) {
  instruction.dropPoisonGeneratingAnnotations();
  instruction.dropUBImplyingAttrsAndUnknownMetadata();
  for (Use& operand : instruction.operands())
    if (isa<UndefValue>(operand)) operand = Constant::getNullValue(operand->getType());

  if (auto* operation = dyn_cast<BinaryOperator>(&instruction)) {
    define_operands(*operation);
  } else if (isa<FPToSIInst, FPToUIInst>(instruction)) {
    define_conversion(instruction);
  } else if (auto* local = dyn_cast<AllocaInst>(&instruction)) {
    define_local(*local);
  } else if (isa<UnreachableInst>(instruction)) {
    IRBuilder<>(&instruction).CreateIntrinsic(Intrinsic::trap, {});
  } else if (isa<LifetimeIntrinsic, AssumeInst, NoAliasScopeDeclInst>(instruction)) {
    instruction.eraseFromParent();
  }
}

}  // namespace

void define_operands(BinaryOperator& operation) {
  if (operation.isIntDivRem()) define_division(operation);
  if (operation.isShift()) define_shift(operation);
}

void define_behaviour(Function& function) {
  for (Instruction* instruction : all_of_kind<Instruction>(function)) define(*instruction);
}

}  // namespace oxide::lowering::cpu
