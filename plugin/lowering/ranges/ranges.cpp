#include "lowering/ranges/ranges.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/SaveAndRestore.h>

#include "ir/operations.hpp"
#include "lowering/special_registers.hpp"

namespace oxide::lowering {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

constexpr unsigned kMaxDepth = 48;
constexpr unsigned kMaxStaticDepth = 6;

/// A wider static range says nothing about real data, and a test built on it would always fail.
constexpr std::uint64_t kUsefulRangeSize = 256;

/// Leaves room to add a small number in 32 bits. Loops with larger values run checked.
constexpr std::int64_t kLargestUsualInt = INT32_MAX - (1 << 24);

bool is_index(const Value* value) {
  const Type* type = value->getType();
  return type->isIntegerTy() && type->getIntegerBitWidth() > 1 && type->getIntegerBitWidth() <= 64;
}

/// Unlike LLVM's own analysis, this believes no `nsw` flag.
ConstantRange static_range(const Value* value, unsigned depth = 0) {
  const unsigned bits = value->getType()->getIntegerBitWidth();
  const auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || isa<CallInst, LoadInst>(instruction)) return computeConstantRange(value, true);
  if (depth < kMaxStaticDepth) {
    const auto operand = [&](unsigned number) { return static_range(instruction->getOperand(number), depth + 1); };
    if (const auto* binary = dyn_cast<BinaryOperator>(value))
      return operand(0).binaryOp(binary->getOpcode(), operand(1));
    if (isa<ZExtInst, SExtInst, TruncInst>(value)) return operand(0).castOp(cast<CastInst>(value)->getOpcode(), bits);
  }
  return ConstantRange::getFull(bits);
}

}  // namespace

Ranges::Ranges(const LoopInfo& loops, Guards& guards, IntervalBuilder& builder, IsKnown is_known, Precision precision)
    : loops_(loops), guards_(guards), builder_(builder), is_known_(std::move(is_known)), precision_(precision) {}

bool Ranges::is_known(Value* value) const {
  return isa<Constant>(value) ? isa<ConstantInt>(value) : is_known_ && is_known_(value);
}

Limit Ranges::exactly(Value* value) {
  const ConstantRange range = static_range(value);
  if (range.isEmptySet()) return builder_.unknown();
  const Limit limit = builder_.exactly(value, range.getSignedMin().getSExtValue(), range.getSignedMax().getSExtValue());
  if (limit.is_constant() || !value->getType()->isIntegerTy(32)) return limit;
  return builder_.confine(limit, -kLargestUsualInt, kLargestUsualInt);
}

Interval Ranges::of(Value* value, const Guard* guards) {
  if (!is_index(value)) return unknown();
  if (is_known(value)) return IntervalBuilder::point(exactly(value));
  if (depth_ == kMaxDepth || budget_ == 0) return unknown();
  const auto [entry, is_new] = values_.try_emplace({value, guards}, unknown());
  if (!is_new) return entry->second;
  --budget_;

  const SaveAndRestore deeper(depth_, depth_ + 1);
  const Sum sum = decompose(value);
  Interval result = builder_.add(of_terms(sum.terms, guards), IntervalBuilder::point(sum.offset));
  result = builder_.provided(result, parts_fit(sum, guards));
  return entry->second = builder_.fit(result, value->getType()->getIntegerBitWidth());
}

Interval Ranges::of_atom(Value* value, const Guard* guards) {
  const auto [entry, is_new] = atoms_.try_emplace({value, guards}, unknown());
  if (!is_new) return entry->second;

  auto* instruction = dyn_cast<Instruction>(value);
  Interval result = instruction ? of_operation(*instruction, guards) : unknown();
  if (result.is_known()) return entry->second = result;

  opaque_.push_back(value);
  const ConstantRange range = static_range(value);
  const bool is_useful = !range.isEmptySet() && !range.isSignWrappedSet() && !range.isSizeLargerThan(kUsefulRangeSize);
  // Without values to read, even a wide range serves: it costs no test.
  if (is_useful || (!is_known_ && !range.isEmptySet())) {
    result = {builder_.constant(range.getSignedMin().getSExtValue()),
              builder_.constant(range.getSignedMax().getSExtValue())};
  }
  return entry->second = result;
}

Interval Ranges::of_operation(Instruction& instruction, const Guard* guards) {
  const auto operand = [&](unsigned number) { return of(instruction.getOperand(number), guards); };
  const auto natural = [&](unsigned number) { return builder_.not_negative(operand(number)); };
  const auto quotient = [&](const Interval& top, const Interval& bottom) {
    return Interval{builder_.divide(top.low, bottom.high), builder_.divide(top.high, bottom.low)};
  };
  const auto remainder = [&](Value* dividend_is_natural) {
    const Interval divisor = operand(1);
    return builder_.provided({builder_.constant(0), builder_.add(divisor.high, -1)},
                             builder_.both(dividend_is_natural, builder_.at_most(builder_.constant(1), divisor.low)));
  };

  const APInt* constant = nullptr;
  switch (instruction.getOpcode()) {
    case Instruction::SExt:
    case Instruction::Trunc:
      return operand(0);
    case Instruction::ZExt:
      // A small unsigned type is as likely to have its top bit set as not.
      return instruction.getOperand(0)->getType()->getIntegerBitWidth() < 32 && is_known_ ? unknown() : natural(0);
    case Instruction::Mul:
      return builder_.multiply(operand(0), operand(1));
    case Instruction::UDiv:
    case Instruction::SDiv:
      return quotient(natural(0), operand(1));
    case Instruction::LShr:
    case Instruction::AShr:
      if (!match(instruction.getOperand(1), m_APInt(constant)) || constant->uge(62)) return unknown();
      return quotient(natural(0),
                      IntervalBuilder::point(builder_.constant(std::int64_t{1} << constant->getZExtValue())));
    case Instruction::URem:
      return remainder(builder_.ir().getTrue());
    case Instruction::SRem:
      return remainder(natural(0).low.valid);
    case Instruction::And: {
      const Interval mask = natural(1);
      if (mask.is_known()) return builder_.provided({builder_.constant(0), mask.high}, mask.low.valid);
      const Interval masked = natural(0);
      return builder_.provided({builder_.constant(0), masked.high}, masked.low.valid);
    }
    case Instruction::Select:
    case Instruction::PHI:
      return of_choice(instruction, guards);
    case Instruction::Call:
      if (auto* extreme = dyn_cast<MinMaxIntrinsic>(&instruction)) return of_extreme(*extreme, guards);
      return of_thread_index(cast<CallInst>(instruction));
    default:
      return unknown();
  }
}

Interval Ranges::of_choice(Instruction& instruction, const Guard* guards) {
  if (auto* select = dyn_cast<SelectInst>(&instruction)) {
    const Interval chosen = of(select->getTrueValue(), guards_.assuming(select->getCondition(), true, guards));
    if (!chosen.is_known()) return chosen;
    return builder_.join(chosen, of(select->getFalseValue(), guards_.assuming(select->getCondition(), false, guards)));
  }

  auto& phi = cast<PHINode>(instruction);
  if (loops_.isLoopHeader(phi.getParent())) return of_loop_variable(phi, guards);
  // What comes along an edge may be from an earlier pass of a loop than `guards` speak of, so it gets the edge's own.
  std::optional<Interval> result;
  for (const auto& [block, value] : zip(phi.blocks(), phi.incoming_values())) {
    const Interval incoming = of(value, guards_.on_edge(block, phi.getParent()));
    result = result ? builder_.join(*result, incoming) : incoming;
  }
  return result.value_or(unknown());
}

Interval Ranges::of_extreme(MinMaxIntrinsic& call, const Guard* guards) {
  const auto operand = [&](Value* value) {
    return call.isSigned() ? of(value, guards) : builder_.not_negative(of(value, guards));
  };
  const Interval left = operand(call.getLHS());
  const Interval right = operand(call.getRHS());
  if (call.isMin()) return {builder_.minimum(left.low, right.low), builder_.minimum(left.high, right.high)};
  return {builder_.maximum(left.low, right.low), builder_.maximum(left.high, right.high)};
}

Interval Ranges::of_thread_index(CallInst& call) {
  const ir::Operation operation = ir::classify(call);
  if (operation.op != ir::Op::ThreadIndex || !is_known_) return unknown();
  const std::int64_t most = static_range(&call).getUnsignedMax().getSExtValue();
  if (most < 0) return unknown();
  Value* size = read_register(builder_.ir(), ir::Op::BlockSize, operation.dimension);
  const bool is_fixed = call.getFunction()->hasFnAttribute("nvvm.reqntid");
  return {builder_.constant(0), builder_.add(builder_.exactly(size, is_fixed ? most + 1 : 1, most + 1), -1)};
}

Value* Ranges::always_holds(Value* condition, const BasicBlock& block) {
  budget_ = kBudget;
  return always_holds(condition, guards_.at(&block));
}

Value* Ranges::always_holds(Value* condition, const Guard* guards) {
  IRBuilderBase& ir = builder_.ir();
  if (is_known(condition)) return condition;

  Value* left = nullptr;
  Value* right = nullptr;
  CmpPredicate matched;
  if (depth_ < kMaxDepth && match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))) {
    const SaveAndRestore deeper(depth_, depth_ + 1);
    Value* first = always_holds(left, guards);
    return builder_.both(first, always_holds(right, guards));
  }
  if (!match(condition, m_ICmp(matched, m_Value(left), m_Value(right)))) return ir.getFalse();

  CmpInst::Predicate predicate = matched;
  const auto states_it = [&](const Guard* guard) {
    return (guard->left == left && guard->right == right && guard->predicate == predicate) ||
           (guard->left == right && guard->right == left &&
            guard->predicate == CmpInst::getSwappedPredicate(predicate));
  };
  if (any_of(nearest(guards), states_it)) return ir.getTrue();
  if (ICmpInst::isEquality(predicate)) return ir.getFalse();
  if (ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate)) {
    predicate = CmpInst::getSwappedPredicate(predicate);
    std::swap(left, right);
  }

  const Interval lesser = ICmpInst::isUnsigned(predicate) ? builder_.not_negative(of(left, guards)) : of(left, guards);
  const Limit greater = of(right, guards).low;
  return ICmpInst::isLT(predicate) ? builder_.less(lesser.high, greater) : builder_.at_most(lesser.high, greater);
}

}  // namespace oxide::lowering
