#include "prover/witness/program.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

namespace oxide::prover {
namespace {

using namespace llvm;

constexpr unsigned kOffsetBits = 44;
constexpr unsigned kOwnerShift = 58;
constexpr std::int64_t kBias = std::int64_t{1} << (kOffsetBits - 1);

bool may_end_turn(const Kernel& kernel, const Instruction& instruction) {
  return kernel.operation(instruction).op >= ir::Op::BlockBarrier &&
         kernel.operation(instruction).op != ir::Op::CheckBounds;
}

unsigned integer_bits(const Type& type) { return type.isIntegerTy() ? type.getIntegerBitWidth() : 64; }

}  // namespace

Address Address::decode(std::uint64_t bits) {
  return {static_cast<ObjectId>(bits >> kOffsetBits & maskTrailingOnes<std::uint64_t>(kOwnerShift - kOffsetBits)),
          static_cast<std::int64_t>(bits & maskTrailingOnes<std::uint64_t>(kOffsetBits)) - kBias,
          static_cast<unsigned>(bits >> kOwnerShift)};
}

std::uint64_t Address::encode() const {
  return (std::uint64_t{owner} << kOwnerShift) + (std::uint64_t{object} << kOffsetBits) + kBias + offset;
}

Program::Program(const Kernel& kernel) : kernel_(kernel) {
  for (const Block block : kernel.control.blocks()) {
    const bool has_pause =
        any_of(*block, [&](const Instruction& instruction) { return may_end_turn(kernel, instruction); });
    DenseMap<const Value*, unsigned> turns;
    unsigned turn = 0;
    for (const Instruction& instruction : *block) {
      if (!has_pause) break;
      // A call that waits reads its operands, and gets its result, on another thread's turn.
      turn += may_end_turn(kernel, instruction) ? 1 : 0;
      turns[&instruction] = turn;
      turn += may_end_turn(kernel, instruction) ? 1 : 0;
    }
    for (const Instruction& instruction : *block) {
      const bool outlives_turn = isa<PHINode>(instruction) || any_of(instruction.users(), [&](const User* user) {
                                   return isa<PHINode>(user) || cast<Instruction>(user)->getParent() != block ||
                                          turns.lookup(user) != turns.lookup(&instruction);
                                 });
      slots_[&instruction] = outlives_turn ? kOwnSlot | own_++ : shared_.size();
      if (!outlives_turn) shared_.emplace_back();
    }
  }
  for (const Argument& argument : kernel.task.function.args()) slot(argument);
  for (const Block block : kernel.control.blocks()) {
    std::vector<Step>& steps = steps_.emplace_back();
    for (const Instruction& instruction : *block) steps.push_back(lay_out(instruction));
  }
}

Slot Program::slot(const Value& value) {
  const auto [known, is_new] = slots_.try_emplace(&value, shared_.size());
  if (is_new) shared_.push_back(constant(value));
  return known->second;
}

Cell Program::constant(const Value& value) const {
  if (const auto* number = dyn_cast<ConstantInt>(&value);
      number && number->getType()->isIntegerTy() && number->getBitWidth() <= 64)
    return {number->getZExtValue(), true};
  if (const auto* real = dyn_cast<ConstantFP>(&value); real && !real->getType()->isVectorTy())
    return {real->getValue().bitcastToAPInt().getLimitedValue(), true};
  if (isa<ConstantPointerNull>(value)) return {0, true};
  if (!isa<Constant>(value) || !value.getType()->isPointerTy()) return {};
  APInt offset(kernel_.layout().getIndexTypeSizeInBits(value.getType()), 0);
  const ObjectId object = kernel_.objects.of(*value.stripAndAccumulateConstantOffsets(kernel_.layout(), offset, true));
  return {Address{object, offset.getSExtValue()}.encode(), object != Objects::kUnknown};
}

Step Program::lay_out(const Instruction& instruction) {
  Step step{&instruction, instruction.getOpcode(), kernel_.operation(instruction)};
  step.result = slot(instruction);
  step.bits = integer_bits(*instruction.getType());
  const auto* call = dyn_cast<CallBase>(&instruction);
  if (call) step.probe = probe_of(*call);
  step.is_arithmetic = step.operation.op == ir::Op::Pure ||
                       (!call && !instruction.isTerminator() && !instruction.mayReadOrWriteMemory() &&
                        !isa<PHINode, AllocaInst>(instruction));
  if (const auto* element = dyn_cast<GEPOperator>(&instruction)) {
    SmallMapVector<Value*, APInt, 4> indices;
    APInt offset(kernel_.layout().getIndexSizeInBits(element->getPointerAddressSpace()), 0);
    if (!element->collectOffset(kernel_.layout(), offset.getBitWidth(), indices, offset)) return step;
    step.operands.push_back(slot(*element->getPointerOperand()));
    for (const auto& [index, scale] : indices) {
      step.operands.push_back(slot(index->getType()->isIntegerTy(64) ? *index : *PoisonValue::get(index->getType())));
      step.scales.push_back(scale.getSExtValue());
    }
    step.scales.push_back(offset.getSExtValue());
    return step;
  }
  for (const Use& operand : call ? call->args() : instruction.operands()) step.operands.push_back(slot(*operand));
  if (!step.operands.empty()) step.operand_bits = integer_bits(*instruction.getOperand(0)->getType());
  return step;
}

}  // namespace oxide::prover
