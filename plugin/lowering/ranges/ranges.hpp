// Bounds the values that an integer takes, in terms of values that are known before a loop.
//
// Sums and products are followed modulo the type's width, and the result is valid only if it then fits the type. So
// nothing here leans on the absence of overflow.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "lowering/ranges/guards.hpp"
#include "lowering/ranges/interval.hpp"

namespace llvm {
class Loop;
class LoopInfo;
class MinMaxIntrinsic;
}  // namespace llvm

namespace oxide::lowering {

class Ranges {
 public:
  /// Whether generated code may read a value, which is then a point. It must be the same wherever it is asked about.
  using IsKnown = std::function<bool(llvm::Value*)>;

  enum class Precision {
    /// A guard's limit replaces the value's own. That takes far fewer instructions, and fits the usual guard, which
    /// tests the size of the array.
    Rough,
    /// The tighter of the two limits holds.
    Tight,
  };

  /// With no `is_known`, every limit is a constant and nothing is emitted.
  Ranges(const llvm::LoopInfo& loops, Guards& guards, IntervalBuilder& builder, IsKnown is_known = {},
         Precision precision = Precision::Tight);

  /// A flag that, if true, means that `condition` holds every time that `block` runs.
  llvm::Value* always_holds(llvm::Value* condition, const llvm::BasicBlock& block);

  /// At least the number of times that the loop goes round.
  Limit trips(const llvm::Loop& loop);

  /// The values that it could not follow. What is computed from them may have overflowed, even where a guard bounds it.
  llvm::ArrayRef<llvm::Value*> opaque_values() const { return opaque_; }

 private:
  static constexpr unsigned kBudget = 400;

  using Term = std::pair<llvm::Value*, std::int64_t>;
  using Terms = llvm::SmallVector<Term, 4>;

  /// The terms, each a value times its coefficient, plus an offset made of known values.
  struct Sum {
    Terms terms;
    Limit offset;
    /// Parts that the optimiser may compute in more bits, since they are said not to overflow.
    llvm::SmallVector<llvm::Value*, 2> no_wrap_parts;
  };

  /// A guard read from one side: `sum` stands in the relation `predicate` to `other`.
  struct Fact {
    Sum sum;
    unsigned bits;
    llvm::CmpInst::Predicate predicate;
    llvm::Value* other;
    const Guard* guard;
  };

  /// A loop's variable that moves one way, towards a bound that `guard` tests.
  struct Counter {
    Interval everywhere;
    Interval where_guarded;
    const Guard* guard;
    /// How many steps it can have taken where it is guarded.
    Limit steps;
  };

  /// A loop's variable whose next value is `factor` times itself, plus a step.
  struct Recurrence {
    Interval start;
    Interval step;
    std::int64_t factor;
    const Guard* at_latch;
  };

  // ranges.cpp
  bool is_known(llvm::Value* value) const;
  Interval unknown() { return IntervalBuilder::point(builder_.unknown()); }
  Interval of(llvm::Value* value, const Guard* guards);
  Interval of_atom(llvm::Value* value, const Guard* guards);
  Interval of_operation(llvm::Instruction& instruction, const Guard* guards);
  Interval of_choice(llvm::Instruction& instruction, const Guard* guards);
  Interval of_extreme(llvm::MinMaxIntrinsic& call, const Guard* guards);
  Interval of_thread_index(llvm::CallInst& call);
  Limit exactly(llvm::Value* value);
  llvm::Value* always_holds(llvm::Value* condition, const Guard* guards);

  // sums.cpp
  Sum decompose(llvm::Value* value);
  llvm::ArrayRef<Fact> facts_of(const Guard* guard);
  llvm::SmallVector<Fact, 0> facts(const Guard* guards);
  /// The limits that a fact puts on its sum. Either may be unknown.
  Interval limits_from(const Fact& fact);
  /// Whether the sum's parts are free of overflow.
  llvm::Value* parts_fit(const Sum& sum, const Guard* guards);
  Interval of_terms(const Terms& terms, const Guard* guards);
  Interval of_parts(const Terms& terms, const Guard* guards);
  Interval tighten(const Interval& terms, const Fact& fact);

  // recurrences.cpp
  Interval of_loop_variable(llvm::PHINode& variable, const Guard* guards);
  std::optional<Recurrence> recurrence_of(llvm::PHINode& variable);
  std::optional<Counter> counter_of(llvm::PHINode& variable);
  std::optional<Counter> count_towards(llvm::PHINode& variable, const Recurrence& recurrence, const Fact& fact);
  Limit last_below(llvm::PHINode& variable, const Interval& start, const Interval& step, const Limit& bound);
  std::optional<Counter> counter_of(const llvm::Loop& loop);
  /// Whether the fact is the one that a counter among the terms was bounded by.
  bool is_counted(const Terms& terms, const Fact& fact) const;

  const llvm::LoopInfo& loops_;
  Guards& guards_;
  IntervalBuilder& builder_;
  IsKnown is_known_;
  Precision precision_;
  unsigned depth_ = 0;
  /// How many more values the present question may look at.
  unsigned budget_ = kBudget;
  llvm::SmallVector<llvm::Value*> opaque_;
  /// An entry is made, as unknown, before it is worked out: that ends the cycles through loops.
  std::map<std::pair<llvm::Value*, const Guard*>, Interval> atoms_;
  std::map<std::pair<llvm::Value*, const Guard*>, Interval> values_;
  std::map<llvm::PHINode*, std::optional<Counter>> counters_;
  std::map<const Guard*, llvm::SmallVector<Fact, 0>> facts_;
};

}  // namespace oxide::lowering
