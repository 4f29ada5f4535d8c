// The atoms of polynomials: unknowns, and the results of whatever is not addition or multiplication.
#pragma once

#include <deque>
#include <set>
#include <string>
#include <unordered_map>

#include "prover/arithmetic/formula.hpp"

namespace llvm {
class Value;
}

namespace oxide::prover {

enum class AtomKind {
  /// One value for the whole launch: a parameter, an extent, an address.
  Input,
  BlockIndex,
  ThreadIndex,
  /// Any value of its range: `origin` is the instruction that gave it.
  Opaque,
  /// How many times the loop with the header `origin` has gone round.
  Counter,
  /// The loop variable `origin`, which its definition ties to the counter.
  Induction,

  // The rest are functions of their operands.
  Quotient,
  Remainder,
  /// The first operand where `condition` holds, or else the second.
  Choice,
  PowerOfTwo,
  BitAnd,
  BitXor,
  /// A function of which little is known, told apart by its `name`, such as a load from memory that nobody writes.
  Function,
};

enum class Rounding { Euclidean, TowardsZero };

/// An atom's range and definition can be met whatever values older atoms have, so stating them never assumes that
/// the code which computes the atom was reached.
struct Atom {
  AtomKind kind = AtomKind::Opaque;
  Interval range;
  /// How a contract spells an input. Empty where it cannot.
  std::string name;
  const llvm::Value* origin = nullptr;
  std::vector<Polynomial> operands;
  Formula condition;
  Rounding rounding = Rounding::Euclidean;
  bool is_zero_or_power_of_two = false;
  /// Of a function: it is a load from memory that the caller fills.
  bool is_callers_data = false;
  /// Of a function: where `condition` holds, its result and its other operands tell its first.
  bool is_one_to_one = false;
  /// Its definition only bounds it, and the data decide where it lies.
  bool is_tally = false;
  Formula definition;

  bool is_derived() const { return kind >= AtomKind::Quotient; }
  /// Whether the caller, through what it puts in memory, may keep the value as small as it likes.
  bool is_data() const {
    return kind == AtomKind::Function || (kind == AtomKind::Opaque && (is_tally || definition.is_true()));
  }
  llvm::SmallVector<AtomId> arguments() const;
};

using AtomSet = std::set<AtomId>;
using Assignment = llvm::function_ref<std::optional<Int>(AtomId)>;

class Terms {
 public:
  const Atom& operator[](AtomId atom) const { return atoms_[atom / 2 - 1]; }
  AtomId add(Atom atom);
  void define(AtomId atom, const Formula& definition) { atoms_[atom / 2 - 1].definition = definition; }

  /// Where the divisor is zero, the remainder is the dividend.
  std::pair<Polynomial, Polynomial> divide(const Polynomial& dividend, const Polynomial& divisor,
                                           Rounding rounding = Rounding::Euclidean);
  Polynomial quotient(const Polynomial& dividend, const Polynomial& divisor) { return divide(dividend, divisor).first; }
  Polynomial remainder(const Polynomial& dividend, const Polynomial& divisor) {
    return divide(dividend, divisor).second;
  }
  /// The remainder that `x - x / d * d` spells, or else the value as it is.
  Polynomial as_remainder(const Polynomial& value) const;
  /// With each `x / d * d + x % d` as `x`.
  Polynomial with_digits_joined(Polynomial value) const;
  Polynomial choice(const Formula& condition, const Polynomial& then, const Polynomial& otherwise);
  /// Two to the power of an exponent that is first clamped to `0 .. most`.
  Polynomial two_to_the(const Polynomial& exponent, unsigned most);
  /// `BitAnd` or `BitXor` of two operands, each taken modulo 2^bits.
  Polynomial bitwise(AtomKind kind, const Polynomial& a, const Polynomial& b, unsigned bits);
  /// The atom of the kind `Function` that is so described.
  Polynomial function(Atom atom);

  /// A quotient's remainder, or a remainder's quotient.
  AtomId partner(AtomId atom) const { return (*this)[atom].kind == AtomKind::Quotient ? atom + 2 : atom - 2; }

  /// With each loop variable as its start plus its step times its loop's counter.
  Polynomial in_counters(Polynomial value) const;
  Interval range(const Polynomial& polynomial) const;
  bool is_zero_or_power_of_two(const Polynomial& polynomial) const;

  /// Adds the atoms, and all that their definitions and operands mention.
  void close(llvm::ArrayRef<AtomId> atoms, AtomSet& closure) const;
  /// Whether the test holds for every atom that is not derived, among these and their operands.
  bool all_roots(llvm::ArrayRef<AtomId> atoms, llvm::function_ref<bool(AtomId)> test) const;

  /// Gives nothing where the assignment lacks an atom that is needed.
  std::optional<Int> evaluate(const Polynomial& polynomial, Assignment assignment) const;
  std::optional<bool> evaluate(const Formula& formula, Assignment assignment) const;

 private:
  std::optional<Int> evaluate(AtomId id, Assignment assignment) const;
  /// The atom that equals this one, and whether it is new.
  std::pair<AtomId, bool> intern(Atom atom);
  AtomId add_division(const Polynomial& dividend, const Polynomial& divisor, Rounding rounding);

  /// A deque, so that references outlive additions.
  std::deque<Atom> atoms_;
  std::unordered_multimap<size_t, AtomId> derived_;
};

}  // namespace oxide::prover
