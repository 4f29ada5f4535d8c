#include "lowering/behaviour.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/NVPTXAddrSpace.h>

#include "ir/operations.hpp"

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

void zero_undefined_operands(Instruction& instruction) {
  for (Use& operand : instruction.operands()) {
    auto* constant = dyn_cast<Constant>(operand);
    if (constant && (isa<UndefValue>(constant) || constant->containsUndefOrPoisonElement())) {
      Type* type = isa<UndefValue>(constant) ? constant->getType() : constant->getType()->getScalarType();
      operand = Constant::replaceUndefsWith(constant, Constant::getNullValue(type));
    }
  }
}

/// What addresses and branches are computed from.
SetVector<const Value*> index_arithmetic(const Function& function) {
  SetVector<const Value*> values;
  for (const Instruction& instruction : instructions(function)) {
    if (isa<GetElementPtrInst, BranchInst, SwitchInst>(instruction)) values.insert_range(instruction.operand_values());
  }
  for (std::size_t next = 0; next < values.size(); ++next) {
    if (ir::is_integer_arithmetic(*values[next])) values.insert_range(cast<User>(values[next])->operand_values());
  }
  return values;
}

/// An address that is only accessed lies in its object whenever it matters. Any other may leave it and come back.
bool is_only_accessed(const Instruction& address) {
  return all_of(address.users(), [&](const User* user) {
    const auto* member = dyn_cast<GetElementPtrInst>(user);
    if (!member) return getLoadStorePointerOperand(user) == &address || isa<CallBase, AtomicRMWInst>(user);
    return member->getNumIndices() > 1 && match(member->getOperand(1), m_Zero()) && is_only_accessed(*member);
  });
}

/// C++ lets the optimiser delete a loop that never ends, and keep what its end would have shown.
void allow_endless_loop(Instruction& latch) {
  MDNode* loop = latch.getMetadata(LLVMContext::MD_loop);
  if (!loop) return;
  for (const auto [position, option] : enumerate(loop->operands())) {
    const auto* node = dyn_cast<MDNode>(option);
    if (node && node->getNumOperands() == 1 && node->getOperand(0).equalsStr("llvm.loop.mustprogress"))
      loop->replaceOperandWith(position,
                               MDNode::get(loop->getContext(), MDString::get(loop->getContext(), "oxide.endless")));
  }
}

void drop_promises(Instruction& instruction, bool keeps_no_signed_wrap) {
  if (!isa<GetElementPtrInst>(instruction) || !is_only_accessed(instruction)) instruction.dropPoisonGeneratingFlags();
  if (keeps_no_signed_wrap) instruction.setHasNoSignedWrap();
  // A `bool` in memory may hold any byte, and nothing checks a helper's `__restrict__`.
  instruction.dropPoisonGeneratingMetadata();
  instruction.setMetadata(LLVMContext::MD_alias_scope, nullptr);
  instruction.setMetadata(LLVMContext::MD_noalias, nullptr);
  if (auto* call = dyn_cast<IntrinsicInst>(&instruction);
      call && is_contained({Intrinsic::abs, Intrinsic::ctlz, Intrinsic::cttz}, call->getIntrinsicID())) {
    call->setArgOperand(1, ConstantInt::getFalse(call->getContext()));
  }
  allow_endless_loop(instruction);
}

}  // namespace

// Only the divisor is tested, so that in a loop the tests and its reciprocal are computed once.
Value* define_division(BinaryOperator& division) {
  IRBuilder<> builder(&division);
  Value* divisor = division.getOperand(1);
  Constant* one = ConstantInt::get(divisor->getType(), 1);
  const bool is_signed = division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem;
  Value* is_minus_one = is_signed ? builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(one->getType())) : nullptr;
  Value* is_zero = builder.CreateIsNull(divisor);
  Value* may_fault = is_signed ? builder.CreateOr(is_zero, is_minus_one) : is_zero;
  if (match(may_fault, m_Zero())) return &division;
  division.setOperand(1, builder.CreateSelect(may_fault, one, divisor));
  if (division.getOpcode() != Instruction::SDiv) return &division;

  Value* sign = builder.CreateSelect(is_minus_one, Constant::getAllOnesValue(one->getType()), one);
  Instruction* quotient = BinaryOperator::CreateMul(&division, sign, "", std::next(division.getIterator()));
  division.replaceUsesWithIf(quotient, [&](const Use& use) { return use.getUser() != quotient; });
  return quotient;
}

void define_shared_memory(Module& module) {
  for (GlobalVariable& global : module.globals()) {
    if (global.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED && global.hasInitializer())
      global.setExternallyInitialized(true);
  }
}

void erase_assumptions(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (isa<AssumeInst>(instruction)) instruction.eraseFromParent();
  }
}

void define_behaviour(Function& function) {
  function.removeFnAttr(Attribute::MustProgress);
  const SetVector<const Value*> proved = index_arithmetic(function);
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(function)))) {
    if (isa<LifetimeIntrinsic, NoAliasScopeDeclInst>(instruction)) {
      instruction->eraseFromParent();
      continue;
    }
    zero_undefined_operands(*instruction);
    drop_promises(*instruction, isa<OverflowingBinaryOperator>(instruction) && instruction->hasNoSignedWrap() &&
                                    proved.contains(instruction));
    if (auto* local = dyn_cast<AllocaInst>(instruction)) {
      zero(*local);
    } else if (instruction->isIntDivRem()) {
      define_division(cast<BinaryOperator>(*instruction));
    } else if (may_be_out_of_range(*instruction)) {
      freeze(*instruction);
    }
  }
}

}  // namespace oxide::lowering
