#include "prover/arithmetic/terms.hpp"

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/STLExtras.h>

namespace oxide::prover {
namespace {

constexpr size_t kMaxAtoms = 32'000;

Int euclidean_quotient(Int dividend, Int divisor) {
  return divisor > 0 ? floor_divide(dividend, divisor) : -floor_divide(dividend, -divisor);
}

Formula remainder_bounds(const Polynomial& dividend, const Polynomial& divisor, const Polynomial& remainder,
                         Rounding rounding) {
  const auto below_divisor = [&](const Polynomial& value) {
    if (const auto constant = divisor.as_constant()) return less(value, magnitude(*constant));
    return (less(0, divisor) && less(value, divisor)) || (less(divisor, 0) && less(value, -divisor));
  };
  Formula upwards = at_most(0, remainder) && below_divisor(remainder);
  if (rounding == Rounding::Euclidean) return upwards;
  return (at_most(0, dividend) && upwards) || (less(dividend, 0) && at_most(remainder, 0) && below_divisor(-remainder));
}

}  // namespace

llvm::SmallVector<AtomId> Atom::arguments() const {
  llvm::SmallVector<AtomId> atoms(condition.atoms());
  for (const Polynomial& operand : operands) llvm::append_range(atoms, operand.atoms());
  return atoms;
}

AtomId Terms::add(Atom atom) {
  if (atoms_.size() >= kMaxAtoms) throw TooComplex("it has too many unknowns");
  atoms_.push_back(std::move(atom));
  return atoms_.size() * 2;
}

std::pair<AtomId, bool> Terms::intern(Atom atom) {
  size_t hash = llvm::hash_combine(atom.kind, atom.origin, atom.condition.hash());
  for (const Polynomial& operand : atom.operands) hash = llvm::hash_combine(hash, hash_of(operand));
  const auto identity = [](const Atom& of) {
    return std::tie(of.kind, of.range, of.name, of.origin, of.operands, of.condition, of.rounding);
  };
  for (const auto& [key, id] : llvm::make_range(derived_.equal_range(hash))) {
    if (identity((*this)[id]) == identity(atom)) return {id, false};
  }
  return {derived_.emplace(hash, add(std::move(atom)))->second, true};
}

AtomId Terms::add_division(const Polynomial& dividend, const Polynomial& divisor, Rounding rounding) {
  const Interval top = range(dividend);
  const Interval bottom = range(divisor);
  if (top.low >= 0) rounding = Rounding::Euclidean;
  Atom quotient{.kind = AtomKind::Quotient, .operands = {dividend, divisor}, .rounding = rounding};
  Atom remainder{.kind = AtomKind::Remainder, .operands = {dividend, divisor}, .rounding = rounding};
  if (bottom.low >= 1) {
    if (top.has_low()) quotient.range.low = floor_divide(top.low, top.low < 0 ? bottom.low : bottom.high);
    if (top.has_high()) quotient.range.high = std::max<Int>(top.high, 0) / bottom.low;
    if (bottom.has_high()) remainder.range = {1 - bottom.high, bottom.high - 1};
    if (rounding == Rounding::Euclidean) remainder.range.low = 0;
  }
  if (top.low >= 0) {
    remainder.range = remainder.range.meet({0, top.high});
    if (bottom.low >= 0) quotient.range = quotient.range.meet({0, top.high});
  }
  quotient.is_zero_or_power_of_two =
      is_zero_or_power_of_two(dividend) && is_power_of_two(divisor.as_constant().value_or(0));

  const auto [id, is_new] = intern(std::move(quotient));
  if (!is_new) return id;
  const Polynomial whole = Polynomial::of(id);
  const Polynomial rest = Polynomial::of(add(std::move(remainder)));
  Formula definition = equal(dividend, divisor * whole + rest) &&
                       (equal(divisor, 0) || remainder_bounds(dividend, divisor, rest, rounding));
  if (!divisor.as_constant()) {
    definition =
        definition && (less(dividend, 0) || less(divisor, 1) || (at_most(0, whole) && at_most(whole, dividend)));
  }
  define(id, definition);
  define(partner(id), definition);
  return id;
}

std::pair<Polynomial, Polynomial> Terms::divide(const Polynomial& dividend, const Polynomial& divisor,
                                                Rounding rounding) {
  const Interval bottom = range(divisor);
  if (divisor.is_zero()) return {0, dividend};
  if (range(dividend).low >= 0) rounding = Rounding::Euclidean;
  Polynomial whole;
  Polynomial rest = dividend;
  if (bottom.low >= 1 && divisor.terms().size() == 1) {
    auto [exact, left] = dividend.divide(divisor);
    if (left.is_zero()) return {exact, 0};
    if (rounding == Rounding::Euclidean) std::tie(whole, rest) = std::pair(exact, left);
  }
  if (const auto constant = divisor.as_constant(); constant && *constant > 0) {
    if (const auto value = rest.as_constant(); value && rounding == Rounding::TowardsZero) {
      return {*value / *constant, *value % *constant};
    }
    const Interval top = range(rest);
    const Int least = floor_divide(top.low, *constant);
    if (rounding == Rounding::Euclidean && top.has_low() && top.has_high() &&
        least == floor_divide(top.high, *constant)) {
      return {whole + least, rest - least * *constant};
    }
  }
  const AtomId id = add_division(rest, divisor, rounding);
  return {whole + Polynomial::of(id), Polynomial::of(partner(id))};
}

Polynomial Terms::as_remainder(const Polynomial& value) const {
  for (const AtomId id : value.atoms()) {
    const Atom& atom = (*this)[id];
    if (atom.kind == AtomKind::Quotient && value == atom.operands[0] - atom.operands[1] * Polynomial::of(id))
      return Polynomial::of(partner(id));
  }
  return value;
}

Polynomial Terms::with_digits_joined(Polynomial value) const {
  const auto atoms = value.atoms();
  for (const AtomId id : llvm::reverse(atoms)) {
    const Atom& atom = (*this)[id];
    if (atom.kind != AtomKind::Remainder || !value.contains(partner(id))) continue;
    const Polynomial quotient = Polynomial::of(partner(id));
    const Polynomial scale = value.divide(Polynomial::of(id)).first;
    const unsigned degree = scale.degree() + std::max(atom.operands[0].degree(), atom.operands[1].degree() + 1);
    if (degree <= Monomial::kMaxDegree && value.divide(quotient).first == scale * atom.operands[1] &&
        !scale.contains(id))
      value = value + scale * (atom.operands[0] - quotient * atom.operands[1] - Polynomial::of(id));
  }
  return value;
}

Polynomial Terms::choice(const Formula& condition, const Polynomial& then, const Polynomial& otherwise) {
  if (condition.is_true() || then == otherwise) return then;
  if (condition.is_false()) return otherwise;
  // What both sides share stays outside, where radices can be seen.
  const Polynomial common = then.map_coefficients(
      [&](const Term& term) { return llvm::is_contained(otherwise.terms(), term) ? term.coefficient : 0; });
  const Polynomial first = then - common;
  const Polynomial second = otherwise - common;
  const Int unit = gcd(gcd(first.content(), first.constant()), gcd(second.content(), second.constant()));
  const std::vector operands{first.divide(unit).first, second.divide(unit).first};
  const auto [id, is_new] = intern({.kind = AtomKind::Choice,
                                    .range = range(operands[0]).hull(range(operands[1])),
                                    .operands = operands,
                                    .condition = condition});
  const Polynomial chosen = Polynomial::of(id);
  if (is_new) define(id, (condition && equal(chosen, operands[0])) || (!condition && equal(chosen, operands[1])));
  return common + chosen * unit;
}

Polynomial Terms::two_to_the(const Polynomial& exponent, unsigned most) {
  const Interval exponents = range(exponent);
  const unsigned low = std::clamp<Int>(exponents.low, 0, most);
  const unsigned high = std::clamp<Int>(exponents.high, 0, most);
  if (low == high) return power_of_two(low);
  const auto [id, is_new] = intern({.kind = AtomKind::PowerOfTwo,
                                    .range = {power_of_two(low), power_of_two(high)},
                                    .operands = {exponent},
                                    .is_zero_or_power_of_two = true});
  constexpr unsigned kMostCases = 12;
  if (is_new && high - low < kMostCases) {
    std::vector<Formula> cases;
    for (unsigned value = low; value <= high; ++value) {
      const Interval exponents_here{value == low ? -Interval::kInfinite : value,
                                    value == high ? Interval::kInfinite : value};
      cases.push_back(within(exponent, exponents_here) && equal(Polynomial::of(id), power_of_two(value)));
    }
    define(id, Formula::any(cases));
  }
  return Polynomial::of(id);
}

Polynomial Terms::bitwise(AtomKind kind, const Polynomial& a, const Polynomial& b, unsigned bits) {
  std::vector operands{remainder(a, power_of_two(bits)), remainder(b, power_of_two(bits))};
  llvm::sort(operands);
  const auto [id, is_new] = intern({.kind = kind, .range = Interval::of_type(bits, false), .operands = operands});
  const Polynomial result = Polynomial::of(id);
  const Polynomial &x = operands[0], &y = operands[1];
  if (is_new) {
    define(id, kind == AtomKind::BitAnd ? at_most(result, x) && at_most(result, y)
                                        : at_most(result, x + y) && at_most(x, result + y) && at_most(y, result + x));
  }
  return result;
}

Polynomial Terms::function(Atom atom) {
  atom.kind = AtomKind::Function;
  return Polynomial::of(intern(std::move(atom)).first);
}

Polynomial Terms::in_counters(Polynomial value) const {
  for (const AtomId id : value.atoms()) {
    const Atom& atom = (*this)[id];
    if (atom.kind == AtomKind::Induction)
      value = value.substitute(id, in_counters(atom.operands[0] + atom.operands[1] * atom.operands[2]));
  }
  return value;
}

Interval Terms::range(const Polynomial& polynomial) const {
  return polynomial.range([&](AtomId atom) { return (*this)[atom].range; });
}

bool Terms::is_zero_or_power_of_two(const Polynomial& polynomial) const {
  if (polynomial.terms().size() != 1) return false;
  const Term& term = polynomial.terms().front();
  return is_power_of_two(term.coefficient) &&
         llvm::all_of(term.monomial, [&](AtomId atom) { return (*this)[atom].is_zero_or_power_of_two; });
}

void Terms::close(llvm::ArrayRef<AtomId> atoms, AtomSet& closure) const {
  llvm::SmallVector<AtomId> work(atoms);
  while (!work.empty()) {
    const AtomId atom = work.pop_back_val();
    if (!closure.insert(atom).second) continue;
    llvm::append_range(work, (*this)[atom].definition.atoms());
    llvm::append_range(work, (*this)[atom].arguments());
  }
}

bool Terms::all_roots(llvm::ArrayRef<AtomId> atoms, llvm::function_ref<bool(AtomId)> test) const {
  AtomSet seen;
  llvm::SmallVector<AtomId> work(atoms);
  while (!work.empty()) {
    const AtomId id = work.pop_back_val();
    const Atom& atom = (*this)[id];
    if (!atom.is_derived() || atom.kind == AtomKind::Function) {
      if (!test(id)) return false;
    } else if (seen.insert(id).second) {
      llvm::append_range(work, atom.arguments());
    }
  }
  return true;
}

std::optional<Int> Terms::evaluate(AtomId id, Assignment assignment) const {
  const Atom& atom = (*this)[id];
  if (const auto given = assignment(id); given || !atom.is_derived() || atom.kind == AtomKind::Function) return given;
  if (atom.kind == AtomKind::Choice) {
    const auto holds = evaluate(atom.condition, assignment);
    return holds ? evaluate(atom.operands[*holds ? 0 : 1], assignment) : std::nullopt;
  }
  const auto a = evaluate(atom.operands.front(), assignment);
  if (!a) return std::nullopt;
  if (atom.kind == AtomKind::PowerOfTwo) {
    return std::clamp(power_of_two(std::clamp<Int>(*a, 0, 64)), atom.range.low, atom.range.high);
  }
  const auto b = evaluate(atom.operands.back(), assignment);
  if (!b) return std::nullopt;
  if (atom.kind == AtomKind::BitAnd) return *a & *b;
  if (atom.kind == AtomKind::BitXor) return *a ^ *b;
  if (*b == 0) return atom.kind == AtomKind::Remainder ? a : std::nullopt;
  const Int whole = atom.rounding == Rounding::Euclidean ? euclidean_quotient(*a, *b) : *a / *b;
  return atom.kind == AtomKind::Quotient ? whole : *a - whole * *b;
}

std::optional<Int> Terms::evaluate(const Polynomial& polynomial, Assignment assignment) const {
  Int sum = 0;
  for (const Term& term : polynomial.terms()) {
    Int product = term.coefficient;
    for (const AtomId atom : term.monomial) {
      const auto factor = evaluate(atom, assignment);
      if (!factor || __builtin_mul_overflow(product, *factor, &product)) return std::nullopt;
    }
    if (__builtin_add_overflow(sum, product, &sum)) return std::nullopt;
  }
  return sum;
}

std::optional<bool> Terms::evaluate(const Formula& formula, Assignment assignment) const {
  using Kind = Formula::Kind;
  if (formula.is_literal()) {
    const auto value = evaluate(formula.polynomial(), assignment);
    if (!value) return std::nullopt;
    return formula.kind() == Kind::NonNegative ? *value >= 0 : (*value == 0) == (formula.kind() == Kind::Zero);
  }
  const bool deciding = formula.kind() == Kind::Any;
  std::optional<bool> result = !deciding;
  for (const Formula& part : formula.parts()) {
    const auto holds = evaluate(part, assignment);
    if (holds == deciding) return deciding;
    if (!holds) result.reset();
  }
  return result;
}

}  // namespace oxide::prover
