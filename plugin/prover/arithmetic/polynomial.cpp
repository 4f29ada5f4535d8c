#include "prover/arithmetic/polynomial.hpp"

#include <llvm/ADT/STLExtras.h>

namespace oxide::prover {
namespace {

constexpr size_t kMaxProductTerms = 4096;

Int checked(Int value, bool overflowed = false) {
  if (overflowed || magnitude(value) >= Interval::kInfinite) throw TooComplex("its arithmetic grows too large");
  return value;
}

}  // namespace

Monomial Monomial::operator*(const Monomial& other) const {
  if (degree() + other.degree() > kMaxDegree) throw TooComplex("it multiplies too many unknowns");
  Monomial product;
  std::merge(begin(), end(), other.begin(), other.end(), product.atoms_.begin(), std::greater());
  return product;
}

std::optional<Monomial> Monomial::divided_by(const Monomial& other) const {
  if (!std::includes(begin(), end(), other.begin(), other.end(), std::greater())) return std::nullopt;
  Monomial quotient;
  std::set_difference(begin(), end(), other.begin(), other.end(), quotient.atoms_.begin(), std::greater());
  return quotient;
}

Polynomial::Polynomial(Int constant) : Polynomial(Monomial(), constant) {}

Polynomial::Polynomial(const Monomial& monomial, Int coefficient) {
  if (coefficient != 0) terms_.push_back({monomial, coefficient});
}

Polynomial Polynomial::sum_of(llvm::SmallVector<Term, 4> terms) {
  std::ranges::sort(terms, std::greater(), &Term::monomial);
  Polynomial sum;
  for (const Term& term : terms) {
    if (sum.terms_.empty() || sum.terms_.back().monomial != term.monomial) sum.terms_.push_back({term.monomial, 0});
    Int& coefficient = sum.terms_.back().coefficient;
    coefficient = checked(coefficient + term.coefficient);
    if (coefficient == 0) sum.terms_.pop_back();
  }
  return sum;
}

bool Polynomial::contains(AtomId atom) const {
  return llvm::any_of(terms_, [&](const Term& term) { return term.monomial.contains(atom); });
}

unsigned Polynomial::degree() const {
  unsigned degree = 0;
  for (const Term& term : terms_) degree = std::max(degree, term.monomial.degree());
  return degree;
}

llvm::SmallVector<AtomId> Polynomial::atoms() const {
  llvm::SmallVector<AtomId> atoms;
  for (const Term& term : terms_) llvm::append_range(atoms, term.monomial);
  llvm::sort(atoms);
  atoms.erase(llvm::unique(atoms), atoms.end());
  return atoms;
}

Int Polynomial::content() const {
  Int content = 0;
  for (const Term& term : variable_terms()) {
    content = gcd(content, term.coefficient);
    if (content == 1) break;
  }
  return content;
}

Polynomial Polynomial::substitute(AtomId atom, const Polynomial& value) const {
  if (!contains(atom)) return *this;
  Polynomial kept;
  Polynomial cofactor;
  for (const Term& term : terms_) {
    if (const auto rest = term.monomial.divided_by(Monomial(atom))) {
      cofactor.terms_.push_back({*rest, term.coefficient});
    } else {
      kept.terms_.push_back(term);
    }
  }
  return kept + cofactor.substitute(atom, value) * value;
}

Polynomial Polynomial::rename(llvm::function_ref<AtomId(AtomId)> new_name) const {
  llvm::SmallVector<Term, 4> renamed;
  for (const Term& term : terms_) {
    Monomial monomial;
    for (const AtomId atom : term.monomial) monomial = monomial * Monomial(new_name(atom));
    renamed.push_back({monomial, term.coefficient});
  }
  return sum_of(std::move(renamed));
}

Polynomial Polynomial::map_coefficients(llvm::function_ref<Int(const Term&)> new_coefficient) const {
  Polynomial mapped;
  for (const Term& term : terms_) {
    if (const Int coefficient = new_coefficient(term); coefficient != 0)
      mapped.terms_.push_back({term.monomial, coefficient});
  }
  return mapped;
}

Interval Polynomial::range(llvm::function_ref<Interval(AtomId)> range_of) const {
  Interval sum = Interval::exactly(0);
  for (const Term& term : terms_) {
    Interval product = Interval::exactly(term.coefficient);
    for (const AtomId atom : term.monomial) product = product * range_of(atom);
    sum = sum + product;
  }
  return sum;
}

std::pair<Polynomial, Polynomial> Polynomial::divide(const Polynomial& divisor) const {
  const Term& lead = divisor.terms_.front();
  Polynomial quotient;
  Polynomial rest = *this;
  // Taking a multiple of the divisor away changes only smaller terms, so one pass sees them all.
  for (size_t i = 0; i < rest.terms_.size();) {
    const Term term = rest.terms_[i];
    const auto monomial = term.monomial.divided_by(lead.monomial);
    if (!monomial || term.coefficient % lead.coefficient != 0) {
      ++i;
      continue;
    }
    const Polynomial step(*monomial, term.coefficient / lead.coefficient);
    quotient = quotient + step;
    rest = rest - step * divisor;
  }
  return {quotient, rest};
}

Polynomial operator+(const Polynomial& a, const Polynomial& b) {
  Polynomial sum;
  const Term* left = a.terms_.begin();
  const Term* right = b.terms_.begin();
  while (left != a.terms_.end() && right != b.terms_.end()) {
    const auto order = left->monomial <=> right->monomial;
    if (order != 0) {
      sum.terms_.push_back(order > 0 ? *left++ : *right++);
      continue;
    }
    if (const Int total = checked(left->coefficient + right->coefficient); total != 0)
      sum.terms_.push_back({left->monomial, total});
    ++left;
    ++right;
  }
  sum.terms_.append(left, a.terms_.end());
  sum.terms_.append(right, b.terms_.end());
  return sum;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
  if (a.terms_.size() * b.terms_.size() > kMaxProductTerms) throw TooComplex("its arithmetic grows too large");
  Polynomial product;
  for (const Term& left : a.terms_) {
    for (const Term& right : b.terms_) {
      Int coefficient = 0;
      const bool overflowed = __builtin_mul_overflow(left.coefficient, right.coefficient, &coefficient);
      product.terms_.push_back({left.monomial * right.monomial, checked(coefficient, overflowed)});
    }
  }
  const bool in_order = a.terms_.size() <= 1 || b.terms_.size() <= 1;
  return in_order ? product : Polynomial::sum_of(std::move(product.terms_));
}

Polynomial operator-(const Polynomial& a) {
  Polynomial negated = a;
  for (Term& term : negated.terms_) term.coefficient = -term.coefficient;
  return negated;
}

std::strong_ordering Polynomial::operator<=>(const Polynomial& other) const {
  return std::lexicographical_compare_three_way(terms_.begin(), terms_.end(), other.terms_.begin(), other.terms_.end());
}

}  // namespace oxide::prover
