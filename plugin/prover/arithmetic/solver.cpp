#include "prover/arithmetic/solver.hpp"

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/STLExtras.h>

#include "prover/arithmetic/simplex.hpp"
#include "prover/arithmetic/system.hpp"

namespace oxide::prover {
namespace {

constexpr std::uint64_t kReserve = 4'000'000;
constexpr Int kLargestCommonDigit = 8;
constexpr int kQuickSteps = 40;
constexpr int kFullSteps = 500;
/// What building a linear program or simplifying a system costs for each fact, in steps of the simplex.
constexpr std::uint64_t kWorkPerFact = 30;

/// An equation, read as `radix * digit + rest = 0`.
struct Split {
  /// None where solving has used the equation up.
  std::optional<size_t> equation;
  Polynomial radix;
  Polynomial digit;
};

Monomial common_factor(const Monomial& a, const Monomial& b) {
  Monomial common;
  for (const AtomId atom : a) {
    if (b.divided_by(common * Monomial(atom))) common = common * Monomial(atom);
  }
  return common;
}

class Search {
 public:
  Search(const Terms& terms, const Query& query, Effort effort, Resources& resources)
      : terms_(terms),
        query_(query),
        effort_(effort),
        resources_(resources),
        steps_left_(effort == Effort::Full ? kFullSteps : kQuickSteps) {
    for (const Formula& fact : query.facts) {
      for (const AtomId atom : fact.atoms()) {
        if (atom != original(atom) && terms[atom].kind == AtomKind::Quotient && !terms[atom].operands[1].as_constant())
          twin_quotients_.insert(original(atom));
      }
    }
  }

  bool refutes(System system) {
    bool has_bounded_quotients = false;
    bool has_retried_bounds = false;
    while (steps_left_ > 0 && resources_.work < resources_.limit + kReserve) {
      resources_.work += kWorkPerFact * query_.facts.size();
      if (!system.simplify() || is_infeasible(system)) return true;
      if (effort_ == Effort::Glance) return false;
      const std::vector<Split> splits = find_splits(system);
      if (llvm::any_of(splits, [&](const Split& split) { return settle_digit(system, split); })) continue;
      if (!std::exchange(has_bounded_quotients, true) && bound_quotients(system)) continue;
      if (system.subtract_twin_equations()) continue;
      if (!system.open_cases().empty()) return refutes_cases(system, take_cases(system));
      // A bound that failed while signs were still open may hold in this case.
      if (!std::exchange(has_retried_bounds, true) && !std::exchange(bounds_tried_, {}).empty() &&
          bound_quotients(system))
        continue;
      for (const Split& split : splits) {
        if (split.radix.as_constant() && effort_ == Effort::Full) continue;
        if (is_bounded(system, split, 1)) return refutes_digits(system, split);
      }
      if (!system.eliminate_any()) break;
    }
    return refutes_by_smt(system);
  }

 private:
  bool is_infeasible(const System& system, const std::vector<Polynomial>& also_non_negative = {}) {
    --steps_left_;
    const std::vector<Polynomial> rows = system.relaxation(also_non_negative);
    resources_.work += kWorkPerFact * rows.size();
    return prover::is_infeasible(rows, resources_.work);
  }

  bool refutes_by_smt(const System& system) {
    if (effort_ == Effort::Quick) return false;
    std::vector<Formula> facts;
    for (const Polynomial& row : system.relaxation()) facts.push_back(at_most(0, row));
    for (const Formula& open : system.open_cases()) {
      facts.push_back(open.map([&](const Polynomial& value) { return system.reduce(value); }));
    }
    return resources_.smt.check(facts, resources_.work).is_unsatisfiable;
  }

  /// Whatever multiplies an unknown of one thread alone may be a radix, and so may what all the larger terms share.
  std::set<Polynomial> radices(const Polynomial& zero) const {
    std::map<Monomial, Polynomial> cofactors;
    std::set<Polynomial> found;
    const auto is_input = [&](AtomId atom) { return terms_[atom].kind == AtomKind::Input; };
    Int shared_divisor = 0;
    std::optional<Monomial> shared_factor;
    for (const Term& term : zero.variable_terms()) {
      Monomial own;
      for (const AtomId atom : term.monomial) {
        if (!is_input(atom) && !query_.common.contains(atom)) own = own * Monomial(atom);
      }
      const Monomial cofactor = *term.monomial.divided_by(own);
      cofactors[own] = cofactors[own] + Polynomial(cofactor, term.coefficient);
      if (!cofactor.is_one()) shared_factor = common_factor(shared_factor.value_or(cofactor), cofactor);
      // The caller may have chosen the digit, as in `first * width + column`.
      if (own.is_one() && term.monomial.degree() == 2 && llvm::all_of(term.monomial, is_input)) {
        for (const AtomId atom : term.monomial) found.insert(Polynomial::of(atom));
      }
      // An atom that the threads have in common may be a digit too, as the number of the current buffer is.
      if (own.is_one() && term.monomial.degree() == 2 &&
          terms_[term.monomial.newest()].range.within({0, kLargestCommonDigit})) {
        found.insert(
            Polynomial(*term.monomial.divided_by(Monomial(term.monomial.newest())), magnitude(term.coefficient)));
      }
      if (magnitude(term.coefficient) > 1) shared_divisor = gcd(shared_divisor, term.coefficient);
      if (own.degree() > 1) cofactors[Monomial(own.newest()) * own] = Polynomial(Monomial(*std::prev(own.end())), 1);
    }
    if (shared_divisor > 1) found.insert(shared_divisor);
    if (shared_factor) found.insert({*shared_factor, 1});
    for (const auto& [own, cofactor] : cofactors) {
      if (!own.is_one()) found.insert(cofactor.terms().front().coefficient < 0 ? -cofactor : cofactor);
    }
    found.erase(1);
    return found;
  }

  std::vector<Split> find_splits(System& system) const {
    std::vector<Split> splits;
    for (const auto [index, zero] : llvm::enumerate(system.equations())) {
      for (const Polynomial& radix : radices(zero)) {
        const auto [digit, rest] = zero.divide(radix);
        if (!digit.as_constant() && !(rest.is_zero() && radix.as_constant())) splits.push_back({index, radix, digit});
      }
    }
    // Two numbers with one remainder are a multiple of the divisor apart.
    for (const AtomId quotient : twin_quotients_) {
      const auto apart = [&](AtomId atom) { return system.reduce(Polynomial::of(twin(atom)) - Polynomial::of(atom)); };
      if (apart(terms_.partner(quotient)).is_zero() && !apart(quotient).as_constant())
        splits.push_back({std::nullopt, system.reduce(terms_[quotient].operands[1]), apart(quotient)});
    }
    return splits;
  }

  /// Whether the digit lies within `-most .. most`: otherwise its multiple of the radix outweighs the rest.
  bool is_bounded(const System& system, const Split& split, Int most) {
    const Interval radices = system.range(split.radix);
    const Polynomial size = radices.high <= 0 ? -split.radix : split.radix;
    if (radices.low < 0 && radices.high > 0 && !is_infeasible(system, {-size - 1})) return false;
    return llvm::all_of(std::array{split.digit, -split.digit}, [&](const Polynomial& digit) {
      const Polynomial excess = digit - most - 1;
      return system.range(excess).high < 0 || is_infeasible(system, {excess, size * excess});
    });
  }

  /// From `width * row + column < width * height`, that `row < height`.
  bool bound_quotients(System& system) {
    std::vector<Formula> learned;
    for (const Polynomial& fact : system.inequalities()) {
      for (const Term& term : fact.variable_terms()) {
        const AtomId newest = term.monomial.newest();
        if (term.coefficient > 0 || term.monomial.is_linear() || terms_[newest].kind == AtomKind::Input) continue;
        const Polynomial radix(*term.monomial.divided_by(Monomial(newest)), -term.coefficient);
        const Polynomial whole = fact.divide(radix).first;
        const Polynomial room = whole.map_coefficients([&](const Term& part) {
          return part.coefficient > 0 || part.monomial == Monomial(newest) ? part.coefficient : 0;
        });
        const Formula bound = less(0, room);
        if (room.variable_terms().size() > 2 || !room.contains(newest) || system.range(radix).low < 0 ||
            llvm::is_contained(system.inequalities(), bound.polynomial()) || llvm::is_contained(learned, bound) ||
            !bounds_tried_.insert(room).second) {
          continue;
        }
        if (is_infeasible(system, {-room, -room * radix})) {
          learned.push_back(bound);
          bounds_tried_.erase(room);
        }
      }
    }
    for (const Formula& bound : learned) system.add(bound);
    return !learned.empty();
  }

  static void fix_digit(System& system, const Split& split, Int value) {
    if (split.equation) {
      Polynomial& zero = system.equations()[*split.equation];
      zero = zero - split.radix * (split.digit - value);
    }
    system.add(equal(split.digit, value));
  }

  bool settle_digit(System& system, const Split& split) {
    if (steps_left_ <= 0 || !is_bounded(system, split, 0)) return false;
    fix_digit(system, split, 0);
    return true;
  }

  bool refutes_digits(const System& system, const Split& split) {
    return llvm::all_of(std::array{0, 1, -1}, [&](int value) {
      System narrowed = system;
      fix_digit(narrowed, split, value);
      return refutes(std::move(narrowed));
    });
  }

  /// A disjunction that bears on an equation comes first, since each of its cases may expose a radix.
  static std::vector<Formula> take_cases(System& system) {
    std::vector<Formula>& open = system.open_cases();
    auto chosen = llvm::find_if(open, [&](const Formula& formula) {
      return formula.kind() == Formula::Kind::Any && formula.parts().front().kind() == Formula::Kind::All &&
             llvm::any_of(system.equations(),
                          [&](const Polynomial& zero) { return zero.contains(formula.atoms().back()); });
    });
    if (chosen == open.end()) chosen = open.begin();
    const Formula formula = *chosen;
    open.erase(chosen);
    if (formula.kind() == Formula::Kind::Any) return formula.parts();
    return {less(formula.polynomial(), 0), less(0, formula.polynomial())};
  }

  bool refutes_cases(const System& system, const std::vector<Formula>& cases) {
    for (size_t i = 0; i < cases.size(); ++i) {
      System narrowed = system;
      const bool is_last_try = steps_left_ <= 0;
      narrowed.add(is_last_try ? Formula::any({cases.begin() + i, cases.end()}) : cases[i]);
      if (!refutes(std::move(narrowed))) return false;
      if (is_last_try) break;
    }
    return true;
  }

  const Terms& terms_;
  const Query& query_;
  Effort effort_;
  Resources& resources_;
  int steps_left_;
  AtomSet twin_quotients_;
  /// Those that could not be shown, and are not worth trying in every case.
  std::set<Polynomial> bounds_tried_;
};

}  // namespace

bool Solver::refutes(const Query& query, Effort effort) {
  size_t hash = 0;
  for (const Formula& fact : query.facts) {
    if (fact.is_false()) return true;
    hash = llvm::hash_combine(hash, fact.hash());
  }
  for (const auto& [key, answer] : llvm::make_range(answers_.equal_range(hash))) {
    if ((answer.refuted || answer.effort >= effort) && answer.facts == query.facts) return answer.refuted;
  }
  // What is asked quickly is asked in hope, and must leave something for the questions that decide the proof.
  if (effort != Effort::Full && resources_.work > resources_.limit) return false;
  if (resources_.work > resources_.limit + kReserve)
    throw TooComplex("its proof takes more steps than the solver is allowed");
  bool refuted = false;
  try {
    System system(terms_);
    for (const Formula& fact : query.facts) system.add(fact);
    refuted = Search(terms_, query, effort, resources_).refutes(std::move(system));
  } catch (const TooComplex&) {
    refuted = false;
  }
  answers_.emplace(hash, Answer{query.facts, effort, refuted});
  return refuted;
}

std::optional<Smt::Model> Solver::solve(const Query& query) {
  std::vector<Formula> facts = query.facts;
  AtomSet atoms;
  for (const Formula& fact : facts) atoms.insert(fact.atoms().begin(), fact.atoms().end());
  for (const AtomId atom : atoms) facts.push_back(within(Polynomial::of(atom), terms_[atom].range));
  return resources_.smt.check(facts, resources_.work).model;
}

}  // namespace oxide::prover
