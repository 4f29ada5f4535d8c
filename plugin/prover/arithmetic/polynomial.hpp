// Polynomials with integer coefficients. Every index and address is one.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <array>
#include <compare>
#include <cstdint>
#include <optional>

#include "prover/arithmetic/interval.hpp"

namespace oxide::prover {

/// An unknown, described in `Terms`. Even numbers belong to one thread; the next odd number is a second thread's copy.
using AtomId = std::uint16_t;

constexpr AtomId twin(AtomId atom) { return atom | 1U; }
constexpr AtomId original(AtomId atom) { return atom & ~1U; }

/// A product of atoms, newest first. Monomials are ordered by their newest atoms.
class Monomial {
 public:
  static constexpr unsigned kMaxDegree = 8;

  Monomial() = default;
  explicit Monomial(AtomId atom) : atoms_{atom} {}

  const AtomId* begin() const { return atoms_.data(); }
  const AtomId* end() const { return begin() + degree(); }
  unsigned degree() const { return std::ranges::find(atoms_, 0) - atoms_.begin(); }
  bool is_one() const { return atoms_[0] == 0; }
  bool is_linear() const { return atoms_[0] != 0 && atoms_[1] == 0; }
  AtomId newest() const { return atoms_[0]; }
  bool contains(AtomId atom) const { return std::ranges::find(atoms_, atom) != atoms_.end(); }

  Monomial operator*(const Monomial& other) const;
  std::optional<Monomial> divided_by(const Monomial& other) const;

  bool operator==(const Monomial& other) const { return atoms_ == other.atoms_; }
  std::strong_ordering operator<=>(const Monomial& other) const { return atoms_ <=> other.atoms_; }

 private:
  std::array<AtomId, kMaxDegree> atoms_{};
};

struct Term {
  Monomial monomial;
  Int coefficient = 0;

  bool operator==(const Term&) const = default;
  std::strong_ordering operator<=>(const Term&) const = default;
};

/// Arithmetic throws `TooComplex` where a coefficient or a degree grows too large.
class Polynomial {
 public:
  Polynomial(Int constant = 0);
  Polynomial(const Monomial& monomial, Int coefficient);
  static Polynomial of(AtomId atom) { return {Monomial(atom), 1}; }
  static Polynomial sum_of(llvm::SmallVector<Term, 4> terms);

  /// Greatest monomial first, so the constant comes last.
  llvm::ArrayRef<Term> terms() const { return terms_; }
  llvm::ArrayRef<Term> variable_terms() const { return terms().drop_back(constant() != 0 ? 1 : 0); }
  Int constant() const { return !terms_.empty() && terms_.back().monomial.is_one() ? terms_.back().coefficient : 0; }
  std::optional<Int> as_constant() const { return variable_terms().empty() ? std::optional(constant()) : std::nullopt; }
  bool is_zero() const { return terms_.empty(); }
  bool contains(AtomId atom) const;
  unsigned degree() const;
  /// Sorted, without repeats.
  llvm::SmallVector<AtomId> atoms() const;
  /// The greatest common divisor of the variable terms' coefficients.
  Int content() const;

  Polynomial substitute(AtomId atom, const Polynomial& value) const;
  Polynomial rename(llvm::function_ref<AtomId(AtomId)> new_name) const;
  Polynomial map_coefficients(llvm::function_ref<Int(const Term&)> new_coefficient) const;
  Interval range(llvm::function_ref<Interval(AtomId)> range_of) const;

  /// The quotient and the rest. Only terms that the divisor's first term divides exactly go into the quotient.
  std::pair<Polynomial, Polynomial> divide(const Polynomial& divisor) const;

  friend Polynomial operator+(const Polynomial& a, const Polynomial& b);
  friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
  friend Polynomial operator-(const Polynomial& a);
  friend Polynomial operator-(const Polynomial& a, const Polynomial& b) { return a + -b; }
  bool operator==(const Polynomial& other) const { return terms_ == other.terms_; }
  std::strong_ordering operator<=>(const Polynomial& other) const;

 private:
  llvm::SmallVector<Term, 4> terms_;
};

}  // namespace oxide::prover
