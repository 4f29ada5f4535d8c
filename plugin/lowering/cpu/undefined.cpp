#include "lowering/cpu/undefined.hpp"

#include <llvm/IR/IntrinsicInst.h>

#include "lowering/behaviour.hpp"

namespace oxide::lowering::cpu {

using namespace llvm;

namespace {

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

void define(Instruction& instruction) {
  instruction.dropPoisonGeneratingAnnotations();
  instruction.dropUBImplyingAttrsAndUnknownMetadata();
  if (instruction.isShift()) {
    define_shift(cast<BinaryOperator>(instruction));
  } else if (isa<FPToSIInst, FPToUIInst>(instruction)) {
    define_conversion(instruction);
  } else if (isa<UnreachableInst>(instruction)) {
    IRBuilder<>(&instruction).CreateIntrinsic(Intrinsic::trap, {});
  }
}

}  // namespace

Value* define_operation(BinaryOperator& operation) {
  if (operation.isShift()) define_shift(operation);
  return operation.isIntDivRem() ? define_division(operation) : &operation;
}

void define_as_on_gpu(Function& function) {
  for (Instruction* instruction : all_of_kind<Instruction>(function)) define(*instruction);
  erase_assumptions(function);
  define_behaviour(function);
}

}  // namespace oxide::lowering::cpu
