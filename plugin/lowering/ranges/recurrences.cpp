// The values that a loop's variables take.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

#include "lowering/ranges/ranges.hpp"

namespace oxide::lowering {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

/// Whether each step shifts the variable right, or divides it by a positive constant.
bool shrinks(PHINode& variable, Value* next) {
  return match(next, m_Shr(m_Specific(&variable), m_Constant())) ||
         match(next, m_IDiv(m_Specific(&variable), m_StrictlyPositive()));
}

}  // namespace

Interval Ranges::of_loop_variable(PHINode& variable, const Guard* guards) {
  const Loop& loop = *loops_.getLoopFor(variable.getParent());
  const BasicBlock* entry = loop.getLoopPredecessor();
  if (!entry || !loop.getLoopLatch()) return unknown();
  if (shrinks(variable, variable.getIncomingValueForBlock(loop.getLoopLatch()))) {
    const Interval start =
        builder_.not_negative(of(variable.getIncomingValueForBlock(entry), guards_.on_edge(entry, loop.getHeader())));
    return builder_.provided({builder_.constant(0), start.high}, start.low.valid);
  }

  const auto is_guarded = [&](const Counter& counter) { return is_contained(nearest(guards), counter.guard); };
  if (const auto own = counter_of(variable)) return is_guarded(*own) ? own->where_guarded : own->everywhere;

  // A variable that no guard tests takes as many steps as the one that counts.
  const auto counter = counter_of(loop);
  const auto recurrence = counter ? recurrence_of(variable) : std::nullopt;
  if (!recurrence || recurrence->factor != 1) return unknown();
  const auto after = [&](const Limit& steps) {
    const Interval moved = builder_.multiply({builder_.constant(0), steps}, recurrence->step);
    return builder_.fit(builder_.add(recurrence->start, moved), variable.getType()->getIntegerBitWidth());
  };
  const Interval everywhere = after(builder_.add(counter->steps, 1));
  return is_guarded(*counter) ? builder_.provided(after(counter->steps), everywhere.low.valid) : everywhere;
}

std::optional<Ranges::Recurrence> Ranges::recurrence_of(PHINode& variable) {
  const Loop& loop = *loops_.getLoopFor(variable.getParent());
  const BasicBlock* entry = loop.getLoopPredecessor();
  const BasicBlock* latch = loop.getLoopLatch();
  const auto* type = dyn_cast<IntegerType>(variable.getType());
  if (!entry || !latch || !type || type->getBitWidth() > 64) return std::nullopt;

  Sum next = decompose(variable.getIncomingValueForBlock(latch));
  auto* self = find_if(next.terms, [&](const Term& term) { return term.first == &variable; });
  if (self == next.terms.end() || self->second < 1) return std::nullopt;
  const std::int64_t factor = self->second;
  next.terms.erase(self);

  const Guard* at_latch = guards_.on_edge(latch, loop.getHeader());
  const Interval start = of(variable.getIncomingValueForBlock(entry), guards_.on_edge(entry, loop.getHeader()));
  const Interval step = builder_.add(of_terms(next.terms, at_latch), IntervalBuilder::point(next.offset));
  if (!start.is_known() || !step.is_known()) return std::nullopt;
  return Recurrence{start, step, factor, at_latch};
}

std::optional<Ranges::Counter> Ranges::counter_of(PHINode& variable) {
  const auto [entry, is_new] = counters_.try_emplace(&variable);
  if (!is_new) return entry->second;
  const auto recurrence = recurrence_of(variable);
  if (!recurrence) return std::nullopt;
  for (const Fact& fact : facts(recurrence->at_latch)) {
    if (fact.sum.terms == Terms{{&variable, 1}}) entry->second = count_towards(variable, *recurrence, fact);
    if (entry->second) break;
  }
  return entry->second;
}

std::optional<Ranges::Counter> Ranges::counter_of(const Loop& loop) {
  for (PHINode& variable : loop.getHeader()->phis()) {
    const auto counter = counter_of(variable);
    if (counter && counter->steps.is_known()) return counter;
  }
  return std::nullopt;
}

bool Ranges::is_counted(const Terms& terms, const Fact& fact) const {
  if (terms.size() != 1 || terms.front().second != 1) return false;
  const auto found = counters_.find(dyn_cast<PHINode>(terms.front().first));
  return found != counters_.end() && found->second && found->second->guard == fact.guard;
}

// By induction: while the variable is within `everywhere`, nothing wraps, so the guard bounds it, and one more step
// leaves it within `everywhere`. A variable that counts down is mirrored into one that counts up.
std::optional<Ranges::Counter> Ranges::count_towards(PHINode& variable, const Recurrence& recurrence,
                                                     const Fact& fact) {
  const bool until_equal = fact.predicate == CmpInst::ICMP_NE;
  const bool down =
      until_equal ? recurrence.step.high.max < 0 : ICmpInst::isGT(fact.predicate) || ICmpInst::isGE(fact.predicate);
  if (down && recurrence.factor != 1) return std::nullopt;
  const auto mirror = [&](const Interval& interval) { return down ? builder_.negate(interval) : interval; };

  const Interval offset = IntervalBuilder::point(fact.sum.offset);
  const Interval limits = mirror(builder_.subtract(limits_from(fact), fact.sum.offset));
  const Interval step = builder_.not_negative(mirror(recurrence.step));
  const Interval start = recurrence.factor == 1 ? mirror(recurrence.start) : builder_.not_negative(recurrence.start);

  Limit last = limits.high;
  if (until_equal) {
    // Only single steps, from this side of a fixed value, are sure to meet it.
    if (!limits.is_point() || !step.is_point() || step.high.min != 1 || step.high.max != 1 || recurrence.factor != 1) {
      return std::nullopt;
    }
    last = builder_.provided(builder_.add(last, -1), builder_.at_most(start.high, last));
  } else if (recurrence.factor == 1) {
    last = last_below(variable, start, step, last);
  }

  const Limit beyond = builder_.add(builder_.multiply(last, builder_.constant(recurrence.factor)), step.high);
  const Interval everywhere = builder_.fit(mirror({start.low, builder_.maximum(start.high, beyond)}), fact.bits);
  Interval tested = builder_.fit(builder_.add(everywhere, offset), fact.bits);
  if (down && ICmpInst::isUnsigned(fact.predicate)) tested = builder_.not_negative(tested);
  if (!tested.is_known()) return std::nullopt;

  const Limit distance = builder_.maximum(builder_.subtract(last, start.low), builder_.constant(0));
  return Counter{
      .everywhere = builder_.provided(everywhere, tested.low.valid),
      .where_guarded = builder_.fit(builder_.provided(mirror({start.low, last}), tested.low.valid), fact.bits),
      .guard = fact.guard,
      .steps = builder_.provided(builder_.divide(distance, step.low), tested.low.valid)};
}

// `k` stops 16 short of `n` in `for (k = 0; k < n; k += 16)`, which is what keeps `a[k + 15]` in range.
Limit Ranges::last_below(PHINode& variable, const Interval& start, const Interval& step, const Limit& bound) {
  const auto rounded = [&](const Limit& first, const Limit& stride) {
    const Limit distance = builder_.maximum(builder_.subtract(bound, first), builder_.constant(0));
    return builder_.add(first, builder_.multiply(builder_.divide(distance, stride), stride));
  };
  if (step.high.max == 1) return bound;
  // A grid-stride loop has neither a constant start nor a constant step, and is spared the division.
  if (start.is_point() && step.is_point() && (start.low.is_constant() || step.low.is_constant())) {
    return rounded(start.low, step.low);
  }
  const KnownBits bits = computeKnownBits(&variable, variable.getDataLayout(), nullptr, nullptr, nullptr, false);
  const unsigned zeros = std::min(bits.countMinTrailingZeros(), 16U);
  if (zeros == 0 || !start.is_known()) return bound;
  return rounded(builder_.constant(0), builder_.constant(std::int64_t{1} << zeros));
}

Limit Ranges::trips(const Loop& loop) {
  budget_ = kBudget;
  const auto counter = counter_of(loop);
  return counter ? builder_.add(counter->steps, 1) : builder_.unknown();
}

}  // namespace oxide::lowering
