// Interval arithmetic whose limits are computed at run time, exactly.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <cstdint>
#include <map>
#include <tuple>

namespace oxide::lowering {

/// An integer of the generated code. Where the flag `valid` is true, `value` is exact and lies from `min` to `max`.
/// A limit that is never valid stands for "unknown".
struct Limit {
  /// 32 bits wide if that holds `min` and `max`, and otherwise 64.
  llvm::Value* value;
  llvm::Value* valid;
  std::int64_t min;
  std::int64_t max;

  bool is_known() const;
  bool is_constant() const { return is_known() && min == max; }
};

struct Interval {
  Limit low;
  Limit high;

  bool is_known() const { return low.is_known() && high.is_known(); }
  bool is_point() const { return is_known() && low.value == high.value; }
};

/// Emits each distinct operation once, folds what the static ranges decide, and never overflows: where a result could,
/// it is valid only for smaller operands. On constants it emits nothing.
class IntervalBuilder {
 public:
  explicit IntervalBuilder(llvm::Instruction& before);
  IntervalBuilder(const IntervalBuilder&) = delete;
  IntervalBuilder& operator=(const IntervalBuilder&) = delete;
  /// Erases what it emitted and nothing uses.
  ~IntervalBuilder();

  llvm::IRBuilderBase& ir() { return builder_; }

  // Flags.
  llvm::Value* at_most(const Limit& left, const Limit& right);
  llvm::Value* less(const Limit& left, const Limit& right);
  llvm::Value* both(llvm::Value* left, llvm::Value* right);
  /// The conjunction of the flags, with each comparison in it once.
  llvm::Value* all(llvm::ArrayRef<llvm::Value*> flags);

  Limit unknown();
  Limit constant(std::int64_t value);
  /// The signed value of an integer that is known to lie from `min` to `max`.
  Limit exactly(llvm::Value* value, std::int64_t min, std::int64_t max);
  Limit provided(Limit limit, llvm::Value* flag);
  /// The same limit, valid only from `min` to `max`.
  Limit confine(const Limit& limit, std::int64_t min, std::int64_t max);
  Limit add(const Limit& left, const Limit& right);
  Limit add(const Limit& left, std::int64_t right) { return add(left, constant(right)); }
  Limit subtract(const Limit& left, const Limit& right);
  Limit multiply(const Limit& left, const Limit& right);
  /// Valid for a dividend of at least 0 and a divisor of at least 1.
  Limit divide(const Limit& dividend, const Limit& divisor);
  Limit minimum(const Limit& left, const Limit& right);
  Limit maximum(const Limit& left, const Limit& right);
  /// 1 or 0.
  Limit equal(const Limit& left, const Limit& right);

  static Interval point(const Limit& limit) { return {limit, limit}; }
  /// Both ends are valid only together, and only with the flag.
  Interval provided(const Interval& interval, llvm::Value* flag);
  Interval not_negative(const Interval& interval);
  /// Valid where all of the interval fits a signed integer of so many bits.
  Interval fit(const Interval& interval, unsigned bits);
  Interval add(const Interval& left, const Interval& right);
  Interval subtract(const Interval& left, const Limit& right);
  Interval negate(const Interval& interval);
  Interval multiply(const Interval& left, const Interval& right);
  Interval join(const Interval& left, const Interval& right);

 private:
  enum class Operation { Resize, Add, Subtract, Multiply, Divide, Minimum, Maximum, Less, AtMost, Equal, And };

  llvm::Value* emit(Operation operation, llvm::Value* left, llvm::Value* right);
  llvm::Value* create(Operation operation, llvm::Value* left, llvm::Value* right);
  llvm::Value* resize(llvm::Value* value, bool wide);
  llvm::Value* compare(Operation operation, const Limit& left, const Limit& right);
  /// `min` and `max` are the result's.
  Limit combine(Operation operation, const Limit& left, const Limit& right, std::int64_t min, std::int64_t max);
  Limit within(const Limit& limit, std::int64_t magnitude) { return confine(limit, -magnitude, magnitude); }

  llvm::SmallVector<llvm::Instruction*, 0> emitted_;
  llvm::IRBuilder<llvm::ConstantFolder, llvm::IRBuilderCallbackInserter> builder_;
  std::map<std::tuple<Operation, llvm::Value*, llvm::Value*>, llvm::Value*> results_;
  /// The operands of each subtraction, so that adding the same amount back costs nothing.
  std::map<llvm::Value*, std::pair<Limit, Limit>> differences_;
};

}  // namespace oxide::lowering
