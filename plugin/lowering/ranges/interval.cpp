#include "lowering/ranges/interval.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/PatternMatch.h>

#include <algorithm>

namespace oxide::lowering {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

/// Any two such numbers can be added or subtracted.
constexpr std::int64_t kSummand = INT64_MAX / 2;

bool is_wide(std::int64_t min, std::int64_t max) { return min < INT32_MIN || max > INT32_MAX; }
bool is_wide(const Limit& limit) { return is_wide(limit.min, limit.max); }
bool is_constant(const Limit& limit, std::int64_t value) { return limit.min == value && limit.max == value; }

std::int64_t magnitude(const Limit& limit) {
  return limit.min == INT64_MIN ? INT64_MAX : std::max({-limit.min, limit.max, std::int64_t{1}});
}

}  // namespace

bool Limit::is_known() const { return !match(valid, m_Zero()); }

IntervalBuilder::IntervalBuilder(Instruction& before)
    : builder_(before.getContext(), ConstantFolder(),
               IRBuilderCallbackInserter([this](Instruction* instruction) { emitted_.push_back(instruction); })) {
  builder_.SetInsertPoint(&before);
}

IntervalBuilder::~IntervalBuilder() {
  for (Instruction* instruction : reverse(emitted_)) {
    if (instruction->use_empty()) instruction->eraseFromParent();
  }
}

Value* IntervalBuilder::emit(Operation operation, Value* left, Value* right) {
  Value*& result = results_[{operation, left, right}];
  if (!result) result = create(operation, left, right);
  return result;
}

Value* IntervalBuilder::create(Operation operation, Value* left, Value* right) {
  switch (operation) {
    case Operation::Resize:
      return builder_.CreateSExtOrTrunc(left, right->getType());
    case Operation::Add:
      return builder_.CreateAdd(left, right);
    case Operation::Subtract:
      return builder_.CreateSub(left, right);
    case Operation::Multiply:
      return builder_.CreateMul(left, right);
    case Operation::Divide:
      // It also runs where it is not valid, and must not divide by zero there.
      return builder_.CreateUDiv(left, emit(Operation::Maximum, right, ConstantInt::get(right->getType(), 1)));
    case Operation::Minimum:
      return builder_.CreateSelect(builder_.CreateICmpSLT(left, right), left, right);
    case Operation::Maximum:
      return builder_.CreateSelect(builder_.CreateICmpSGT(left, right), left, right);
    case Operation::Less:
      return builder_.CreateICmpSLT(left, right);
    case Operation::AtMost:
      return builder_.CreateICmpSLE(left, right);
    case Operation::Equal:
      return builder_.CreateZExt(builder_.CreateICmpEQ(left, right), builder_.getInt32Ty());
    case Operation::And:
      return builder_.CreateAnd(left, right);
  }
  llvm_unreachable("every operation is handled");
}

Value* IntervalBuilder::resize(Value* value, bool wide) {
  return emit(Operation::Resize, value, builder_.getIntN(wide ? 64 : 32, 0));
}

Value* IntervalBuilder::compare(Operation operation, const Limit& left, const Limit& right) {
  const bool wide = is_wide(left) || is_wide(right);
  return emit(operation, resize(left.value, wide), resize(right.value, wide));
}

Limit IntervalBuilder::combine(Operation operation, const Limit& left, const Limit& right, std::int64_t min,
                               std::int64_t max) {
  Value* valid = both(left.valid, right.valid);
  if (min == max || !left.is_known() || !right.is_known()) return provided(constant(min), valid);
  const bool wide = is_wide(left) || is_wide(right) || is_wide(min, max);
  return provided(exactly(emit(operation, resize(left.value, wide), resize(right.value, wide)), min, max), valid);
}

Value* IntervalBuilder::at_most(const Limit& left, const Limit& right) {
  if (left.min > right.max) return builder_.getFalse();
  Value* valid = both(left.valid, right.valid);
  if (left.max <= right.min || left.value == right.value) return valid;
  return both(valid, compare(Operation::AtMost, left, right));
}

Value* IntervalBuilder::less(const Limit& left, const Limit& right) {
  if (left.min >= right.max || left.value == right.value) return builder_.getFalse();
  Value* valid = both(left.valid, right.valid);
  return left.max < right.min ? valid : both(valid, compare(Operation::Less, left, right));
}

Value* IntervalBuilder::both(Value* left, Value* right) {
  if (left == right || match(left, m_Zero()) || match(right, m_One())) return left;
  if (match(left, m_One()) || match(right, m_Zero())) return right;
  return emit(Operation::And, left, right);
}

Value* IntervalBuilder::all(ArrayRef<Value*> flags) {
  SetVector<Value*> parts(flags.begin(), flags.end());
  Value* result = builder_.getTrue();
  for (std::size_t next = 0; next < parts.size(); ++next) {
    if (auto* conjunction = dyn_cast<Instruction>(parts[next]);
        conjunction && conjunction->getOpcode() == Instruction::And) {
      parts.insert_range(conjunction->operand_values());
    } else {
      result = both(result, parts[next]);
    }
  }
  return result;
}

Limit IntervalBuilder::unknown() { return {builder_.getInt32(0), builder_.getFalse(), 0, 0}; }

Limit IntervalBuilder::constant(std::int64_t value) {
  return {ConstantInt::getSigned(builder_.getIntNTy(is_wide(value, value) ? 64 : 32), value), builder_.getTrue(), value,
          value};
}

Limit IntervalBuilder::exactly(Value* value, std::int64_t min, std::int64_t max) {
  if (min == max) return constant(min);
  return {resize(value, is_wide(min, max)), builder_.getTrue(), min, max};
}

Limit IntervalBuilder::provided(Limit limit, Value* flag) {
  limit.valid = both(limit.valid, flag);
  return limit.is_known() ? limit : unknown();
}

Limit IntervalBuilder::confine(const Limit& limit, std::int64_t min, std::int64_t max) {
  Value* inside = both(at_most(constant(min), limit), at_most(limit, constant(max)));
  if (match(inside, m_Zero())) return unknown();
  return provided(exactly(limit.value, std::max(limit.min, min), std::min(limit.max, max)), inside);
}

Limit IntervalBuilder::add(const Limit& left, const Limit& right) {
  if (is_constant(right, 0)) return provided(left, right.valid);
  if (is_constant(left, 0)) return provided(right, left.valid);
  for (const auto& [difference, other] : {std::tie(left, right), std::tie(right, left)}) {
    const auto found = differences_.find(difference.value);
    if (found == differences_.end()) continue;
    const auto [minuend, subtrahend] = found->second;
    const Limit sum = subtrahend.value == other.value ? minuend : subtract(add(minuend, other), subtrahend);
    return provided(sum, both(difference.valid, other.valid));
  }
  const Limit small = within(magnitude(left) < magnitude(right) ? left : right, kSummand);
  const Limit large = within(magnitude(left) < magnitude(right) ? right : left, INT64_MAX - magnitude(small));
  return combine(Operation::Add, large, small, large.min + small.min, large.max + small.max);
}

Limit IntervalBuilder::subtract(const Limit& left, const Limit& right) {
  if (right.is_constant() && right.min != INT64_MIN) return add(left, provided(constant(-right.min), right.valid));
  const Limit minuend = within(left, kSummand);
  const Limit subtrahend = within(right, kSummand);
  const Limit difference =
      combine(Operation::Subtract, minuend, subtrahend, minuend.min - subtrahend.max, minuend.max - subtrahend.min);
  if (isa<Instruction>(difference.value))
    differences_.try_emplace(difference.value, provided(minuend, subtrahend.valid), subtrahend);
  return difference;
}

Limit IntervalBuilder::multiply(const Limit& left, const Limit& right) {
  if (is_constant(right, 1)) return provided(left, right.valid);
  if (is_constant(left, 1)) return provided(right, left.valid);
  constexpr std::int64_t kProduct = kSummand + 1;
  Limit small = magnitude(left) < magnitude(right) ? left : right;
  Limit large = magnitude(left) < magnitude(right) ? right : left;
  if (magnitude(large) > kProduct / magnitude(small)) {
    small = confine(small, INT32_MIN, INT32_MAX);
    large = within(large, kProduct / magnitude(small));
  }
  const auto [min, max] =
      std::minmax({large.min * small.min, large.min * small.max, large.max * small.min, large.max * small.max});
  return combine(Operation::Multiply, large, small, min, max);
}

Limit IntervalBuilder::divide(const Limit& dividend, const Limit& divisor) {
  const Limit top = confine(dividend, 0, INT64_MAX);
  const Limit bottom = confine(divisor, 1, INT64_MAX);
  if (!bottom.is_known() || is_constant(bottom, 1)) return provided(top, bottom.valid);
  return combine(Operation::Divide, top, bottom, top.min / bottom.max, top.max / bottom.min);
}

Limit IntervalBuilder::minimum(const Limit& left, const Limit& right) {
  if (left.max <= right.min || left.value == right.value) return provided(left, right.valid);
  if (right.max <= left.min) return provided(right, left.valid);
  return combine(Operation::Minimum, left, right, std::min(left.min, right.min), std::min(left.max, right.max));
}

Limit IntervalBuilder::maximum(const Limit& left, const Limit& right) {
  if (left.min >= right.max || left.value == right.value) return provided(left, right.valid);
  if (right.min >= left.max) return provided(right, left.valid);
  return combine(Operation::Maximum, left, right, std::max(left.min, right.min), std::max(left.max, right.max));
}

Limit IntervalBuilder::equal(const Limit& left, const Limit& right) {
  Value* valid = both(left.valid, right.valid);
  if (left.max < right.min || right.max < left.min) return provided(constant(0), valid);
  if (left.value == right.value) return provided(constant(1), valid);
  return provided(exactly(compare(Operation::Equal, left, right), 0, 1), valid);
}

Interval IntervalBuilder::provided(const Interval& interval, Value* flag) {
  Value* valid = both(both(interval.low.valid, interval.high.valid), flag);
  if (match(valid, m_Zero())) return point(unknown());
  Interval result = interval;
  result.low.valid = result.high.valid = valid;
  return result;
}

Interval IntervalBuilder::not_negative(const Interval& interval) {
  const Limit low = confine(interval.low, 0, INT64_MAX);
  return provided({low, interval.is_point() ? low : interval.high}, builder_.getTrue());
}

Interval IntervalBuilder::fit(const Interval& interval, unsigned bits) {
  const auto confined = [&](const Limit& limit) { return confine(limit, minIntN(bits), maxIntN(bits)); };
  return provided({confined(interval.low), confined(interval.high)}, builder_.getTrue());
}

Interval IntervalBuilder::add(const Interval& left, const Interval& right) {
  return {add(left.low, right.low), add(left.high, right.high)};
}

Interval IntervalBuilder::subtract(const Interval& left, const Limit& right) {
  return {subtract(left.low, right), subtract(left.high, right)};
}

Interval IntervalBuilder::negate(const Interval& interval) {
  return {subtract(constant(0), interval.high), subtract(constant(0), interval.low)};
}

Interval IntervalBuilder::multiply(const Interval& left, const Interval& right) {
  if (left.is_point() && right.is_point()) return point(multiply(left.low, right.low));
  if (left.is_point()) return multiply(right, left);
  if (right.is_point() && right.high.max < 0) return negate(multiply(left, negate(right)));
  if (!right.is_point() && left.low.min >= 0 && right.low.min < 0) return multiply(right, left);

  const Interval factor = not_negative(right);
  const Limit low = multiply(left.low, factor.low);
  const Limit high = multiply(left.high, factor.high);
  return {left.low.min >= 0 ? low : minimum(low, multiply(left.low, factor.high)),
          left.high.min >= 0 ? high : maximum(high, multiply(left.high, factor.low))};
}

Interval IntervalBuilder::join(const Interval& left, const Interval& right) {
  return {minimum(left.low, right.low), maximum(left.high, right.high)};
}

}  // namespace oxide::lowering
