// Integers as sums of terms, so that a guard on `t * 16 + x` also bounds `row + t * 16 + x`.
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/PatternMatch.h>

#include "lowering/ranges/ranges.hpp"

namespace oxide::lowering {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

constexpr std::size_t kMaxParts = 48;
/// Of a coefficient or a constant factor, so that their products and sums stay far from overflow.
constexpr unsigned kCoefficientBits = 24;

}  // namespace

Ranges::Sum Ranges::decompose(Value* value) {
  Sum sum{.offset = builder_.constant(0)};
  SmallMapVector<Value*, std::int64_t, 8> coefficients;
  SmallVector<Term> parts{{value, 1}};
  for (std::size_t next = 0; next < parts.size(); ++next) {
    const auto [part, coefficient] = parts[next];
    Value* left = nullptr;
    Value* right = nullptr;
    const APInt* constant = nullptr;
    const bool may_split = !is_known(part) && parts.size() < kMaxParts && isInt<kCoefficientBits>(coefficient);
    if (may_split && match(part, m_Add(m_Value(left), m_Value(right)))) {
      parts.append({{left, coefficient}, {right, coefficient}});
    } else if (may_split && match(part, m_Sub(m_Value(left), m_Value(right)))) {
      parts.append({{left, coefficient}, {right, -coefficient}});
    } else if (may_split && match(part, m_c_Mul(m_Value(left), m_APInt(constant))) &&
               constant->isSignedIntN(kCoefficientBits)) {
      parts.emplace_back(left, coefficient * constant->getSExtValue());
    } else if (may_split && match(part, m_Shl(m_Value(left), m_APInt(constant))) && constant->ult(kCoefficientBits)) {
      parts.emplace_back(left, coefficient << constant->getZExtValue());
    } else {
      coefficients[part] += coefficient;
    }
    const auto* operation = dyn_cast<OverflowingBinaryOperator>(part);
    if (part != value && operation && operation->hasNoSignedWrap() && !is_known(part) &&
        part->getType()->getIntegerBitWidth() < 64) {
      sum.no_wrap_parts.push_back(part);
    }
  }

  for (const auto& [part, coefficient] : coefficients) {
    if (is_known(part)) {
      sum.offset = builder_.add(sum.offset, builder_.multiply(exactly(part), builder_.constant(coefficient)));
    } else if (coefficient != 0) {
      sum.terms.emplace_back(part, coefficient);
    }
  }
  return sum;
}

ArrayRef<Ranges::Fact> Ranges::facts_of(const Guard* guard) {
  const auto [entry, is_new] = facts_.try_emplace(guard);
  const auto read = [&](Value* side, CmpInst::Predicate predicate, Value* other) {
    if (is_known(side) || side->getType()->getIntegerBitWidth() > 64) return;
    // A comparison of a widened value is one of the value itself.
    if (isa<ZExtInst>(side)) predicate = ICmpInst::getUnsignedPredicate(predicate);
    if (isa<ZExtInst, SExtInst>(side)) side = cast<Instruction>(side)->getOperand(0);
    entry->second.push_back({decompose(side), side->getType()->getIntegerBitWidth(), predicate, other, guard});
  };
  if (is_new) {
    read(guard->left, guard->predicate, guard->right);
    read(guard->right, CmpInst::getSwappedPredicate(guard->predicate), guard->left);
  }
  return entry->second;
}

SmallVector<Ranges::Fact, 0> Ranges::facts(const Guard* guards) {
  SmallVector<Fact, 0> list;
  const auto near = nearest(guards);
  for (const Guard* guard : reverse(near)) append_range(list, facts_of(guard));
  return list;
}

Value* Ranges::parts_fit(const Sum& sum, const Guard* guards) {
  Value* flag = builder_.ir().getTrue();
  for (Value* part : sum.no_wrap_parts) flag = builder_.both(flag, of(part, guards).low.valid);
  return flag;
}

Interval Ranges::limits_from(const Fact& fact) {
  const Interval other = of(fact.other, fact.guard->outer);
  const std::int64_t gap = CmpInst::isStrictPredicate(fact.predicate) ? 1 : 0;
  switch (fact.predicate) {
    case CmpInst::ICMP_SLT:
    case CmpInst::ICMP_SLE:
      return {builder_.unknown(), builder_.add(other.high, -gap)};
    case CmpInst::ICMP_ULT:
    case CmpInst::ICMP_ULE: {
      const Limit high = builder_.add(builder_.not_negative(other).high, -gap);
      return builder_.fit({builder_.constant(0), high}, fact.bits);
    }
    case CmpInst::ICMP_SGT:
    case CmpInst::ICMP_SGE:
    case CmpInst::ICMP_UGT:
    case CmpInst::ICMP_UGE:
      return {builder_.add(other.low, gap), builder_.unknown()};
    default:
      // Only a value that is not negative is equal however it was widened.
      return builder_.fit(builder_.not_negative(other), fact.bits);
  }
}

Interval Ranges::tighten(const Interval& terms, const Fact& fact) {
  const Interval offset = IntervalBuilder::point(fact.sum.offset);
  const Interval limits = builder_.subtract(limits_from(fact), fact.sum.offset);
  if (!terms.is_known()) return fact.predicate == CmpInst::ICMP_NE ? terms : limits;

  // The fact speaks of the wrapped sum, so it applies only if the sum does not wrap.
  Interval sum = builder_.fit(builder_.add(terms, offset), fact.bits);
  if (fact.predicate == CmpInst::ICMP_UGT || fact.predicate == CmpInst::ICMP_UGE) sum = builder_.not_negative(sum);

  Interval result = terms;
  if (fact.predicate != CmpInst::ICMP_NE) {
    const auto is_replaced = [&](const Limit& own) {
      return precision_ == Precision::Rough && !(own.is_constant() && offset.low.is_constant());
    };
    if (limits.low.is_known())
      result.low = is_replaced(terms.low) ? limits.low : builder_.maximum(terms.low, limits.low);
    if (limits.high.is_known())
      result.high = is_replaced(terms.high) ? limits.high : builder_.minimum(terms.high, limits.high);
  } else if (limits.is_point()) {
    result = {builder_.add(terms.low, builder_.equal(terms.low, limits.low)),
              builder_.subtract(terms.high, builder_.equal(terms.high, limits.high))};
  }
  if (result.low.value == terms.low.value && result.high.value == terms.high.value) return terms;
  result = builder_.provided(result, builder_.both(sum.low.valid, parts_fit(fact.sum, fact.guard->outer)));
  return result.is_known() ? result : terms;
}

Interval Ranges::of_terms(const Terms& terms, const Guard* guards) {
  Interval result = builder_.provided(of_parts(terms, guards), builder_.ir().getTrue());
  // For terms with no range of their own: the signed limits that guards put on one and the same sum.
  std::map<Value*, Interval> by_offset;
  for (const Fact& fact : facts(guards)) {
    if (!std::ranges::is_permutation(fact.sum.terms, terms) || is_counted(terms, fact)) continue;
    const Interval tighter = tighten(result, fact);
    if (tighter.is_known()) {
      result = tighter;
    } else if (ICmpInst::isSigned(fact.predicate)) {
      Interval& limits = by_offset.try_emplace(fact.sum.offset.value, tighter).first->second;
      if (tighter.low.is_known()) limits.low = tighter.low;
      if (tighter.high.is_known()) limits.high = tighter.high;
      if (limits.is_known()) result = limits;
    }
  }
  return builder_.provided(result, builder_.ir().getTrue());
}

Interval Ranges::of_parts(const Terms& terms, const Guard* guards) {
  if (terms.size() == 1 && terms.front().second == 1) return of_atom(terms.front().first, guards);
  const auto scaled = [&](const Terms& part, std::int64_t factor) {
    return builder_.multiply(of_terms(part, guards), IntervalBuilder::point(builder_.constant(factor)));
  };

  // The longest guarded sum of which these terms hold a multiple.
  Terms guarded;
  std::int64_t guarded_factor = 1;
  for (const Fact& fact : facts(guards)) {
    const Terms& part = fact.sum.terms;
    if (part.size() <= guarded.size()) continue;
    const auto* first = find_if(terms, [&](const Term& term) { return term.first == part.front().first; });
    if (first == terms.end()) continue;
    const std::int64_t factor = first->second / part.front().second;
    const auto is_held = [&](const Term& term) {
      std::int64_t coefficient = 0;
      return !MulOverflow(term.second, factor, coefficient) && is_contained(terms, Term{term.first, coefficient});
    };
    if ((part.size() < terms.size() || factor > 1) && all_of(part, is_held)) {
      guarded = part;
      guarded_factor = factor;
    }
  }

  if (!guarded.empty()) {
    Terms rest = terms;
    erase_if(rest, [&](const Term& term) { return is_contained(make_first_range(guarded), term.first); });
    const Interval part = scaled(guarded, guarded_factor);
    return builder_.add(part, of_terms(rest, guards));
  }
  Interval result = IntervalBuilder::point(builder_.constant(0));
  for (const auto& [value, coefficient] : terms) result = builder_.add(result, scaled({{value, 1}}, coefficient));
  return result;
}

}  // namespace oxide::lowering
