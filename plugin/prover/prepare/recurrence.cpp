#include "prover/prepare/recurrence.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

#include "ir/operations.hpp"
#include "prover/prepare/probes.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;

constexpr unsigned kMaxDepth = 64;
constexpr unsigned kLargestRing = 64;

bool reads_launch(const Instruction& instruction) {
  const ir::Op op = isa<CallBase>(instruction) ? ir::classify(cast<CallBase>(instruction)).op : ir::Op::Unknown;
  return op >= ir::Op::ThreadIndex && op <= ir::Op::DynamicSharedBytes;
}

bool is_invariant(const Value* value, const Loop& loop, unsigned depth = 0) {
  const auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || !loop.contains(instruction)) return true;
  if (const auto* load = dyn_cast<LoadInst>(instruction)) {
    const auto* argument = dyn_cast<Argument>(getUnderlyingObject(load->getPointerOperand()));
    if (!argument || !argument->hasByValAttr()) return false;
  } else if (!isa<BinaryOperator, CastInst, GetElementPtrInst, MinMaxIntrinsic>(instruction) &&
             !reads_launch(*instruction)) {
    return false;
  }
  return depth < 12 &&
         all_of(instruction->operands(), [&](const Value* operand) { return is_invariant(operand, loop, depth + 1); });
}

bool is_same_computation(const Value* a, const Value* b, unsigned depth = 0) {
  const auto* first = dyn_cast<Instruction>(a);
  const auto* second = dyn_cast<Instruction>(b);
  if (a == b || !first || !second || depth > 4) return a == b;
  if (!first->isSameOperationAs(second) || !first->hasSameSubclassOptionalData(second) ||
      !(isa<BinaryOperator, CastInst, GetElementPtrInst>(first) || reads_launch(*first)))
    return false;
  return all_of(zip(first->operand_values(), second->operand_values()),
                [&](const auto& pair) { return is_same_computation(std::get<0>(pair), std::get<1>(pair), depth + 1); });
}

void hoist(Value* value, const Loop& loop) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || !loop.contains(instruction)) return;
  for (Value* operand : instruction->operands()) hoist(operand, loop);
  instruction->moveBefore(loop.getLoopPreheader()->getTerminator()->getIterator());
}

/// Notes what `link` adds, and gives the operand that it adds it to.
const Value* peel_step(const Instruction& link, const PHINode& phi, const Loop& loop, Progression& progression) {
  if (const auto* element = dyn_cast<GEPOperator>(&link)) {
    SmallMapVector<Value*, APInt, 4> indices;
    APInt constant(link.getDataLayout().getIndexTypeSizeInBits(link.getType()), 0);
    if (!element->collectOffset(link.getDataLayout(), constant.getBitWidth(), indices, constant)) return nullptr;
    indices.insert({ConstantInt::get(link.getContext(), constant), APInt(64, 1)});
    for (const auto& [index, scale] : indices) {
      if (!is_invariant(index, loop)) return nullptr;
      progression.addends.push_back({index, scale.getSExtValue()});
    }
    return element->getPointerOperand();
  }
  if (const auto* join = dyn_cast<PHINode>(&link)) {
    // A `continue` may come after a step of its own.
    const auto is_like_first = [&](const Value* step) { return is_same_computation(step, join->getIncomingValue(0)); };
    const bool is_in_body = none_of(loop, [&](const Loop* inner) {
      return inner->contains(join) ||
             any_of(join->blocks(), [&](const BasicBlock* from) { return inner->contains(from); });
    });
    return is_in_body && join->getParent() != loop.getHeader() && all_of(join->incoming_values(), is_like_first)
               ? join->getIncomingValue(0)
               : nullptr;
  }
  if (!phi.getType()->isIntegerTy() || link.getType()->getScalarSizeInBits() < phi.getType()->getIntegerBitWidth())
    return nullptr;
  if (isa<TruncInst, ZExtInst, SExtInst>(link)) {
    progression.is_signed_arithmetic = false;
    return link.getOperand(0);
  }
  const bool adds = link.getOpcode() == Instruction::Add;
  if (!adds && link.getOpcode() != Instruction::Sub) return nullptr;
  const unsigned addend = is_invariant(link.getOperand(1), loop) ? 1 : 0;
  if (addend == 0 && (!adds || !is_invariant(link.getOperand(0), loop))) return nullptr;
  progression.is_signed_arithmetic &= link.hasNoSignedWrap();
  progression.has_signed_step |= link.hasNoSignedWrap();
  progression.addends.push_back({link.getOperand(addend), adds ? 1 : -1});
  return link.getOperand(1 - addend);
}

std::optional<std::int64_t> length_subscripted_by(const Value& index) {
  for (const User* user : index.users()) {
    const auto* probe = dyn_cast<CallBase>(user);
    if (probe && probe_of(*probe) == Probe::Subscript)
      return cast<ConstantInt>(probe->getArgOperand(1))->getSExtValue();
  }
  return std::nullopt;
}

/// What `value` adds to the variable, within one iteration.
std::optional<Tally> growth_of(const Value& value, const PHINode& phi, const Loop& loop, unsigned& steps_left) {
  if (&value == &phi) return Tally{0, 0};
  const auto* link = dyn_cast<Instruction>(&value);
  if (!link || !loop.contains(link) || link->getParent() == loop.getHeader() || steps_left == 0) return std::nullopt;
  --steps_left;
  if (link->getOpcode() == Instruction::Add) {
    const auto* addend = dyn_cast<ConstantInt>(link->getOperand(1));
    const auto before = addend && addend->getValue().isSignedIntN(32)
                            ? growth_of(*link->getOperand(0), phi, loop, steps_left)
                            : std::nullopt;
    if (!before) return std::nullopt;
    return Tally{before->least + addend->getSExtValue(), before->most + addend->getSExtValue()};
  }
  if (!isa<PHINode, SelectInst>(link)) return std::nullopt;
  // A variable of an inner loop leads back to itself, until the steps run out.
  std::optional<Tally> hull;
  for (const Value* way : drop_begin(link->operand_values(), isa<SelectInst>(link) ? 1 : 0)) {
    const auto part = growth_of(*way, phi, loop, steps_left);
    if (!part) return std::nullopt;
    hull = hull ? Tally{std::min(hull->least, part->least), std::max(hull->most, part->most)} : *part;
  }
  return hull;
}

}  // namespace

bool is_used_after(const PHINode& phi, const Loop& loop) {
  return any_of(phi.users(), [&](const User* user) { return !loop.contains(cast<Instruction>(user)); });
}

std::optional<Tally> match_tally(const PHINode& phi, const Loop& loop) {
  unsigned steps_left = kMaxDepth;
  return growth_of(*phi.getIncomingValueForBlock(loop.getLoopLatch()), phi, loop, steps_left);
}

std::optional<Progression> match_progression(const PHINode& phi, const Loop& loop) {
  Progression progression;
  const Value* link = phi.getIncomingValueForBlock(loop.getLoopLatch());
  for (unsigned depth = 0; link != &phi; ++depth) {
    const auto* instruction = dyn_cast_or_null<Instruction>(link);
    if (!instruction || !loop.contains(instruction) || depth > kMaxDepth) return std::nullopt;
    link = peel_step(*instruction, phi, loop, progression);
  }
  return progression;
}

std::optional<Scaling> match_scaling(const PHINode& phi, const Loop& loop) {
  const auto* step = dyn_cast<BinaryOperator>(phi.getIncomingValueForBlock(loop.getLoopLatch()));
  if (!step) return std::nullopt;
  const unsigned own = step->getOpcode() == Instruction::Mul && step->getOperand(1) == &phi ? 1 : 0;
  if (step->getOperand(own) != &phi) return std::nullopt;
  if (step->getOpcode() == Instruction::Add && step->getOperand(1) == &phi) return Scaling{step, 2, true};
  const auto* constant = dyn_cast<ConstantInt>(step->getOperand(1 - own));
  if (!constant || !constant->getValue().isStrictlyPositive() || constant->getValue().ugt(step->isShift() ? 7 : 1024))
    return std::nullopt;
  const std::uint64_t factor = step->isShift() ? 1ULL << constant->getZExtValue() : constant->getZExtValue();
  switch (step->getOpcode()) {
    case Instruction::Mul:
    case Instruction::Shl:
      return Scaling{step, factor, true};
    case Instruction::UDiv:
    case Instruction::SDiv:
    case Instruction::LShr:
    case Instruction::AShr:
      return Scaling{step, factor, false};
    default:
      return std::nullopt;
  }
}

std::optional<std::int64_t> guess_last_index(const PHINode& phi) {
  SmallSetVector<const Value*, 16> web;
  web.insert(&phi);
  std::optional<std::int64_t> last;
  std::optional<std::int64_t> array_length;
  const auto consider = [&](const Value* value, std::int64_t less) {
    const auto* constant = dyn_cast<ConstantInt>(value);
    if (constant && constant->getValue().ule(kLargestRing))
      last = std::max(last.value_or(0), constant->getSExtValue() - less);
  };
  for (size_t i = 0; i < web.size(); ++i) {
    const auto* link = dyn_cast<Instruction>(web[i]);
    if (!link || i > kMaxDepth) return std::nullopt;
    const unsigned opcode = link->getOpcode();
    const bool is_by_constant =
        isa<BinaryOperator>(link) && (isa<ConstantInt>(link->getOperand(1)) || opcode == Instruction::Sub);
    if (!is_by_constant && !isa<PHINode, SelectInst>(link)) return std::nullopt;
    if (opcode == Instruction::URem || opcode == Instruction::SRem) consider(link->getOperand(1), 1);
    if (opcode == Instruction::And || opcode == Instruction::Xor) consider(link->getOperand(1), 0);
    if (opcode == Instruction::Sub) consider(link->getOperand(0), 0);
    array_length = std::max(array_length, length_subscripted_by(*link));
    for (const User* user : link->users()) {
      if (isa<CastInst>(user)) array_length = std::max(array_length, length_subscripted_by(*user));
      const auto* test = dyn_cast<ICmpInst>(user);
      if (test && (test->isEquality() || opcode == Instruction::Add))
        consider(test->getOperand(1), opcode == Instruction::Add ? 1 : 0);
    }
    for (const Value* operand : drop_begin(link->operand_values(), isa<SelectInst>(link) ? 1 : 0)) {
      if (!isa<ConstantInt>(operand)) web.insert(operand);
    }
  }
  return last > 0 ? last : array_length;
}

void hoist_addends(const Loop& loop) {
  for (const PHINode& phi : loop.getHeader()->phis()) {
    const auto progression = match_progression(phi, loop);
    if (!progression) continue;
    for (const Progression::Addend& addend : progression->addends) hoist(addend.value, loop);
  }
}

}  // namespace oxide::prover
