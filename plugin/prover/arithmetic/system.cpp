#include "prover/arithmetic/system.hpp"

#include <llvm/ADT/STLExtras.h>

#include <utility>

namespace oxide::prover {
namespace {

using Kind = Formula::Kind;

constexpr unsigned kMaxRounds = 24;
constexpr unsigned kPropagationPasses = 3;
constexpr size_t kMaxProducts = 120;
/// A larger bound says nothing about any machine integer, and would only overflow the simplex.
constexpr Int kUsefulBound = power_of_two(66);

void add_bounds(const Polynomial& value, const Interval& range, std::vector<Polynomial>& non_negative) {
  if (magnitude(range.low) < kUsefulBound) non_negative.push_back(value - range.low);
  if (magnitude(range.high) < kUsefulBound) non_negative.push_back(range.high - value);
}

/// The `x` of an equation `x = radix * high + low`.
std::optional<AtomId> spelled_out(const Polynomial& zero) {
  const auto terms = zero.terms();
  for (const Int sign : {1, -1}) {
    const auto has_sign = [&](const Term& term) { return term.coefficient * sign > 0; };
    if (llvm::count_if(terms, has_sign) == 1) return llvm::find_if(terms, has_sign)->monomial.newest();
  }
  return std::nullopt;
}

bool are_opposite(const Polynomial& a, const Polynomial& b) {
  return llvm::equal(a.variable_terms(), b.variable_terms(), [](const Term& x, const Term& y) {
    return x.monomial == y.monomial && x.coefficient == -y.coefficient;
  });
}

}  // namespace

Polynomial System::reduce(Polynomial polynomial) const {
  for (const auto& [atom, value] : solved_) {
    if (polynomial.contains(atom)) polynomial = polynomial.substitute(atom, value);
  }
  return polynomial;
}

Interval System::range(const Monomial& monomial) const {
  if (monomial.is_one()) return Interval::exactly(1);
  const auto known = ranges_.find(monomial);
  if (monomial.is_linear()) return known != ranges_.end() ? known->second : (*terms_)[monomial.newest()].range;
  const Monomial first(monomial.newest());
  Interval product = range(first) * range(*monomial.divided_by(first));
  if (monomial == first * first) product.low = std::max<Int>(product.low, 0);
  return known != ranges_.end() ? product.meet(known->second) : product;
}

Interval System::range(const Polynomial& reduced) const {
  Interval sum = Interval::exactly(0);
  for (const Term& term : reduced.terms()) sum = sum + Interval::exactly(term.coefficient) * range(term.monomial);
  return sum;
}

void System::add(const Formula& fact) {
  changed_ = true;
  if (fact.kind() == Kind::All) {
    for (const Formula& part : fact.parts()) add(part);
  } else if (fact.kind() == Kind::NonNegative) {
    inequalities_.push_back(reduce(fact.polynomial()));
  } else if (fact.kind() == Kind::Zero) {
    add_equation(fact.polynomial());
  } else {
    open_.push_back(fact);
  }
}

/// A definition is solved at once, so that an index is spelled in its digits: the dividend gives way to the quotient
/// and the remainder, and a loop variable to its counter.
void System::add_equation(const Polynomial& zero) {
  const AtomId newest = zero.terms().front().monomial.newest();
  const AtomKind kind = (*terms_)[newest].kind;
  if (kind == AtomKind::Induction) return loop_equations_.push_back(zero);
  // An equation between two threads' indices may hold a quotient and its remainder too, but defines neither.
  const bool is_of_one_thread = newest == original(newest) || !zero.contains(original(newest));
  const bool divides = kind == AtomKind::Remainder && is_of_one_thread &&
                       (zero.contains(terms_->partner(newest)) || zero.contains(original(terms_->partner(newest))));
  const bool of_input_only =
      divides && llvm::all_of(zero.atoms(), [&](AtomId atom) {
        return atom >= original(terms_->partner(newest)) || (*terms_)[atom].kind == AtomKind::Input;
      });
  const Polynomial reduced = reduce(zero);
  const bool solved = try_solve(reduced, [&](AtomId atom) {
    return divides && atom < original(terms_->partner(newest)) && zero.contains(atom) &&
           (of_input_only || (*terms_)[atom].kind != AtomKind::Input);
  });
  if (!solved) equations_.push_back(reduced);
}

bool System::try_solve(const Polynomial& zero, llvm::function_ref<bool(AtomId)> may_solve_for) {
  for (const Term& term : zero.variable_terms()) {
    const AtomId atom = term.monomial.newest();
    if (!term.monomial.is_linear() || magnitude(term.coefficient) != 1 || !may_solve_for(atom)) continue;
    const Polynomial value = Polynomial::of(atom) - zero * term.coefficient;
    if (value.contains(atom)) continue;
    add_bounds(value, range(term.monomial), inequalities_);
    ranges_.erase(term.monomial);
    for (auto known = ranges_.begin(); known != ranges_.end();) {
      const bool lost = known->first.contains(atom);
      if (lost) add_bounds({known->first, 1}, known->second, inequalities_);
      known = lost ? ranges_.erase(known) : std::next(known);
    }
    for (Polynomial& fact : llvm::concat<Polynomial>(inequalities_, equations_)) {
      if (fact.contains(atom)) fact = fact.substitute(atom, value);
    }
    solved_.emplace_back(atom, value);
    changed_ = true;
    return true;
  }
  return false;
}

bool System::eliminate_any() {
  return llvm::any_of(std::vector(equations_),
                      [&](const Polynomial& zero) { return try_solve(zero, [](AtomId) { return true; }); });
}

void System::tidy_equations() {
  for (size_t i = 0; i < equations_.size();) {
    const Formula tidy = equal(equations_[i], 0);
    contradicted_ |= tidy.is_false();
    if (!tidy.is_literal() || llvm::is_contained(llvm::ArrayRef(equations_).take_front(i), tidy.polynomial())) {
      equations_.erase(equations_.begin() + i);
      continue;
    }
    const Polynomial& zero = equations_[i] = tidy.polynomial();
    const bool has_no_radix =
        zero.variable_terms().size() <= 2 || llvm::all_of(zero.variable_terms(), [](const Term& term) {
          return term.monomial.is_linear() && magnitude(term.coefficient) == 1;
        });
    const std::optional<AtomId> whole = spelled_out(zero);
    const auto may_solve_for = [&](AtomId atom) {
      return has_no_radix || (atom == whole && (*terms_)[atom].is_derived());
    };
    i = try_solve(tidy.polynomial(), may_solve_for) ? 0 : i + 1;
  }
}

bool System::subtract_twin_equations() {
  changed_ = false;
  const auto has_twins = [](const Polynomial& zero) {
    return llvm::any_of(zero.atoms(), [](AtomId atom) { return atom != original(atom); });
  };
  for (Polynomial& second : equations_) {
    if (!has_twins(second)) continue;
    const Polynomial own = second.rename(original);
    const auto first = llvm::find_if(
        equations_, [&](const Polynomial& zero) { return !own.is_zero() && (zero == own || zero == -own); });
    const auto is_shared = [&](const Term& term) {
      return llvm::is_contained(second.terms(), term) && (*terms_)[term.monomial.newest()].is_derived();
    };
    if (first != equations_.end() && llvm::any_of(own.variable_terms(), is_shared)) {
      second = second - own;
      changed_ = true;
    }
  }
  return changed_;
}

void System::tidy_inequalities() {
  std::vector<Polynomial> kept;
  for (Polynomial& fact : inequalities_) {
    if (const Int content = fact.content(); content > 1) {
      fact = fact.map_coefficients([&](const Term& term) { return floor_divide(term.coefficient, content); });
    }
    if (fact.variable_terms().size() <= 1) {
      propagate(fact);
      continue;
    }
    const auto twin =
        llvm::find_if(kept, [&](const Polynomial& other) { return other.variable_terms() == fact.variable_terms(); });
    if (twin == kept.end()) {
      kept.push_back(std::move(fact));
    } else if (fact.constant() < twin->constant()) {
      *twin = fact;
    }
  }
  inequalities_.clear();
  for (Polynomial& fact : kept) {
    const auto opposite =
        llvm::find_if(inequalities_, [&](const Polynomial& other) { return are_opposite(fact, other); });
    if (opposite == inequalities_.end() || fact.constant() + opposite->constant() > 0) {
      inequalities_.push_back(std::move(fact));
      continue;
    }
    contradicted_ |= fact.constant() + opposite->constant() < 0;
    inequalities_.erase(opposite);
    equations_.push_back(std::move(fact));
    changed_ = true;
  }
}

bool System::narrow(const Monomial& monomial, Interval bounds) {
  const Interval old = range(monomial);
  bounds = bounds.meet(old);
  contradicted_ |= bounds.is_empty();
  if (contradicted_ || bounds == old) return false;
  ranges_[monomial] = bounds;
  const auto is_non_negative = [&](AtomId atom) { return range(Monomial(atom)).low >= 0; };
  if (!monomial.is_linear() && bounds.low >= 1 && llvm::all_of(monomial, is_non_negative)) {
    for (const AtomId atom : monomial) narrow(Monomial(atom), {1, bounds.high});
  }
  return true;
}

bool System::propagate(const Polynomial& non_negative) {
  const auto terms = non_negative.variable_terms();
  llvm::SmallVector<Int, 8> highs;
  Int total = non_negative.constant();
  unsigned unbounded = 0;
  for (const Term& term : terms) {
    highs.push_back((Interval::exactly(term.coefficient) * range(term.monomial)).high);
    if (highs.back() < Interval::kInfinite) {
      total += highs.back();
    } else if (++unbounded > 1) {
      return false;
    }
  }
  contradicted_ |= unbounded == 0 && total < 0;
  bool narrowed = false;
  for (const auto [term, high] : llvm::zip(terms, highs)) {
    const bool is_bounded = high < Interval::kInfinite;
    if (is_bounded && unbounded > 0) continue;
    const Int limit = floor_divide(is_bounded ? total - high : total, magnitude(term.coefficient));
    if (magnitude(limit) >= Interval::kInfinite) continue;
    narrowed |= narrow(term.monomial, term.coefficient > 0 ? Interval::at_least(-limit) : -Interval::at_least(-limit));
  }
  return narrowed;
}

void System::propagate_ranges() {
  bool narrowed = true;
  for (unsigned pass = 0; pass < kPropagationPasses && narrowed && !contradicted_; ++pass) {
    narrowed = false;
    for (const Polynomial& fact : inequalities_) narrowed |= propagate(fact);
    for (const Polynomial& zero : equations_) {
      narrowed |= propagate(zero);
      narrowed |= propagate(-zero);
    }
  }
  for (const auto& [monomial, bounds] : ranges_) {
    if (!monomial.is_linear() || bounds.low != bounds.high) continue;
    equations_.push_back(Polynomial(monomial, 1) - bounds.low);
    changed_ = true;
  }
}

/// The formula without the cases that ranges or equal facts rule out. Its literals stay unreduced.
Formula System::settle(const Formula& formula) const {
  if (!formula.is_literal()) {
    std::vector<Formula> parts;
    for (const Formula& part : formula.parts()) parts.push_back(settle(part));
    if (parts == formula.parts()) return formula;
    return formula.kind() == Kind::All ? Formula::all(parts) : Formula::any(parts);
  }
  const Polynomial value = reduce(formula.polynomial());
  Interval bounds = range(value);
  const auto learn = [&](const Polynomial& fact, Interval fact_range) {
    if (fact.variable_terms() == value.variable_terms()) {
      bounds = bounds.meet(fact_range + Interval::exactly(value.constant() - fact.constant()));
    } else if (are_opposite(fact, value)) {
      bounds = bounds.meet(-fact_range + Interval::exactly(value.constant() + fact.constant()));
    }
  };
  for (const Polynomial& fact : inequalities_) learn(fact, Interval::at_least(0));
  for (const Polynomial& zero : equations_) learn(zero, Interval::exactly(0));
  if (formula.kind() == Kind::NonNegative) return bounds.low >= 0 ? true : bounds.high < 0 ? Formula(false) : formula;
  const bool wants_zero = formula.kind() == Kind::Zero;
  if (!bounds.contains(0) || (value.content() > 1 && value.constant() % value.content() != 0)) return !wants_zero;
  if (bounds.low == bounds.high) return wants_zero;
  if (!wants_zero && (bounds.low == 0 || bounds.high == 0))
    return less(0, bounds.low == 0 ? formula.polynomial() : -formula.polynomial());
  return wants_zero && llvm::is_contained(open_, !formula) ? false : formula;
}

void System::settle_cases() {
  std::vector<Formula> settled;
  settled.reserve(open_.size());
  for (const Formula& formula : open_) settled.push_back(settle(formula));
  open_.clear();
  for (const Formula& formula : settled) {
    contradicted_ |= formula.is_false();
    if (formula.kind() != Kind::Any && formula.kind() != Kind::NonZero) {
      if (!formula.is_true()) add(formula);
    } else if (!llvm::is_contained(open_, formula)) {
      open_.push_back(formula);
    }
  }
}

/// After the divisions, which have first call on a loop variable that they divide.
void System::solve_loop_equations() {
  for (const Polynomial& zero : std::exchange(loop_equations_, {})) {
    const Polynomial reduced = reduce(zero);
    if (!try_solve(reduced, [&](AtomId atom) { return atom == zero.terms().front().monomial.newest(); }))
      equations_.push_back(reduced);
  }
}

bool System::simplify() {
  for (unsigned round = 0; round < kMaxRounds && changed_ && !contradicted_; ++round) {
    solve_loop_equations();
    tidy_equations();
    changed_ = false;
    tidy_inequalities();
    propagate_ranges();
    if (!changed_ && !contradicted_) settle_cases();
  }
  return !contradicted_;
}

std::vector<Polynomial> System::relaxation(const std::vector<Polynomial>& also_non_negative) const {
  std::vector<Polynomial> rows = also_non_negative;
  llvm::append_range(rows, inequalities_);
  for (const Polynomial& zero : equations_) {
    rows.push_back(zero);
    rows.push_back(-zero);
  }
  std::set<Monomial> present;
  for (const Polynomial& row : rows) {
    for (const Term& term : row.variable_terms()) present.insert(term.monomial);
  }
  for (const auto& [monomial, bounds] : ranges_) {
    if (!monomial.is_linear()) present.insert(monomial);
  }
  for (const Formula& formula : open_) {
    for (const AtomId atom : formula.atoms()) {
      if (llvm::is_contained(llvm::make_first_range(solved_), atom)) continue;
      present.insert(Monomial(atom));
    }
  }
  std::vector<Monomial> products;
  llvm::copy_if(present, std::back_inserter(products), [](const Monomial& monomial) { return !monomial.is_linear(); });
  for (const Monomial& product : products) {
    for (const AtomId atom : product) present.insert(Monomial(atom));
  }
  for (const Monomial& monomial : present) add_bounds({monomial, 1}, range(monomial), rows);

  // A fact times a factor of known sign is a fact too. Only those that speak of monomials already in play can help.
  const size_t facts = rows.size();
  for (size_t i = 0; i < facts && rows.size() < facts + kMaxProducts; ++i) {
    const Polynomial fact = rows[i];
    if (fact.variable_terms().empty() ||
        (fact.variable_terms().size() == 1 && magnitude(fact.constant()) > power_of_two(30)))
      continue;
    for (const Monomial& product : products) {
      const auto factor = product.divided_by(fact.terms().front().monomial);
      if (!factor || factor->is_one() || factor->degree() + fact.degree() > Monomial::kMaxDegree) continue;
      const auto is_present = [&](const Term& term) { return present.contains(term.monomial * *factor); };
      if (!llvm::all_of(fact.variable_terms(), is_present)) continue;
      const Interval bounds = range(*factor);
      constexpr Int kSmall = 1 << 16;
      if (bounds.low > -kSmall) rows.push_back((Polynomial(*factor, 1) - std::min(bounds.low, kSmall)) * fact);
      if (bounds.high <= 0) rows.push_back((std::max(bounds.high, -kSmall) - Polynomial(*factor, 1)) * fact);
    }
  }
  return rows;
}

}  // namespace oxide::prover
