#include "prover/model/extremes.hpp"

#include "prover/arithmetic/spelling.hpp"

namespace oxide::prover {
namespace {

using Bounds = std::vector<UpperBound>;

constexpr int kMaxSteps = 200;
constexpr size_t kMaxCorners = 8;
/// A value that is bounded only by its type would make a clause that no real launch meets.
constexpr Int kLargestKnownValue = power_of_two(20);

/// Replaces the newest atom that a launcher cannot work out by a bound on it, until none is left.
class Maximiser {
 public:
  Maximiser(Site site, Terms& terms, Facts& facts, size_t most_results)
      : site_(site), terms_(terms), facts_(facts), most_results_(most_results) {}

  Bounds maximise(const Polynomial& value, const std::vector<Formula>& known) {
    const auto atom = newest_unknown(value);
    if (!atom) return {{value}};
    if (--steps_left_ < 0) return {};
    const auto [slope, rest] = value.divide(Polynomial::of(*atom));
    if (terms_[*atom].kind == AtomKind::Choice && !slope.contains(*atom)) {
      Bounds bounds = by_facts(value, *atom, slope, known, holds(at_most(0, slope)), holds(at_most(slope, 0)));
      return bounds.empty() ? by_cases(value, *atom, known) : bounds;
    }
    if (slope.contains(*atom)) return by_monotony(value, *atom, known);
    if (holds(at_most(0, slope))) return towards(true, value, *atom, slope, known);
    if (holds(at_most(slope, 0))) return towards(false, value, *atom, slope, known);
    return both(towards(true, value, *atom, slope, known), towards(false, value, *atom, slope, known));
  }

 private:
  std::optional<AtomId> newest_unknown(const Polynomial& value) const {
    const auto atoms = value.atoms();
    for (const AtomId atom : llvm::reverse(atoms)) {
      if (!can_spell(terms_, atom)) return atom;
    }
    return std::nullopt;
  }

  bool holds(const Formula& condition) {
    return !condition.is_false() && facts_.proves(site_, condition, Effort::Quick);
  }

  static Bounds both(const Bounds& first, const Bounds& second) {
    Bounds joined;
    for (const UpperBound& a : first) {
      for (const UpperBound& b : second) {
        UpperBound corners = a;
        llvm::copy_if(b, std::back_inserter(corners),
                      [&](const Polynomial& corner) { return !llvm::is_contained(a, corner); });
        if (corners.size() <= kMaxCorners) joined.push_back(std::move(corners));
      }
    }
    return joined;
  }

  Bounds by_cases(const Polynomial& value, AtomId atom, const std::vector<Formula>& known) {
    const Atom& choice = terms_[atom];
    const auto in_case = [&](const Formula& condition, const Polynomial& chosen) {
      std::vector<Formula> narrowed = condition.conjuncts();
      llvm::append_range(narrowed, known);
      return maximise(value.substitute(atom, chosen), narrowed);
    };
    return both(in_case(choice.condition, choice.operands[0]), in_case(!choice.condition, choice.operands[1]));
  }

  Bounds by_monotony(const Polynomial& value, AtomId atom, const std::vector<Formula>& known) {
    const auto grows = [&](const Term& term) {
      return !term.monomial.contains(atom) || (term.coefficient > 0 && llvm::all_of(term.monomial, [&](AtomId factor) {
                                                 return holds(at_most(0, Polynomial::of(factor)));
                                               }));
    };
    const Bounds own = llvm::all_of(value.terms(), grows) ? maximise(Polynomial::of(atom), known) : Bounds{};
    return own.empty() || own.front().size() > 1 ? Bounds{}
                                                 : maximise(value.substitute(atom, own.front().front()), known);
  }

  Bounds by_facts(const Polynomial& value, AtomId atom, const Polynomial& slope, const std::vector<Formula>& known,
                  bool rising, bool falling) {
    Bounds found;
    for (const Formula& fact : known) {
      if (fact.kind() > Formula::Kind::Zero || newest_unknown(fact.polynomial()) != atom) continue;
      const auto rate = fact.polynomial().divide(Polynomial::of(atom)).first.as_constant();
      if (!rate || !(fact.kind() == Formula::Kind::Zero || (*rate < 0 ? rising : falling))) continue;
      const auto [multiple, left] = slope.divide(*rate);
      if (left.is_zero()) llvm::append_range(found, maximise(value - multiple * fact.polynomial(), known));
      if (found.size() >= most_results_) break;
    }
    return found;
  }

  Bounds towards(bool up, const Polynomial& value, AtomId id, const Polynomial& slope,
                 const std::vector<Formula>& known) {
    const Atom& atom = terms_[id];
    Bounds found = by_facts(value, id, slope, known, up, !up);
    if (found.size() >= most_results_) return found;
    for (const Polynomial& extreme : extremes_by_definition(id, up, known)) {
      llvm::append_range(found, maximise(value.substitute(id, extreme), known));
    }
    if (atom.kind < AtomKind::Induction) {
      std::vector<Formula> defining = atom.definition.conjuncts();
      // A tally is bounded by its loop's variable, which the guards bound in turn.
      if (atom.is_tally) llvm::append_range(defining, known);
      llvm::append_range(found, by_facts(value, id, slope, defining, up, !up));
    }
    const Int limit = up ? atom.range.high : atom.range.low;
    const bool is_index = atom.kind == AtomKind::BlockIndex || atom.kind == AtomKind::ThreadIndex;
    const bool is_exact = is_index && (!up || atom.definition.is_true());
    if (is_exact || (found.empty() && magnitude(limit) <= kLargestKnownValue))
      llvm::append_range(found, maximise(value.substitute(id, limit), known));
    return found;
  }

  std::vector<Polynomial> extremes_by_definition(AtomId id, bool up, const std::vector<Formula>& known) {
    const Atom& atom = terms_[id];
    if (atom.kind == AtomKind::Induction) {
      const Polynomial& step = atom.operands[1];
      return holds(up ? at_most(step, 0) : at_most(0, step)) ? std::vector{atom.operands[0]}
                                                             : std::vector<Polynomial>{};
    }
    if (atom.kind == AtomKind::BitAnd && up) return atom.operands;
    if (atom.kind != AtomKind::Quotient && atom.kind != AtomKind::Remainder) return {};
    const Polynomial &dividend = atom.operands[0], &divisor = atom.operands[1];
    // The solver can split a product that is zero, but not one that is at most zero.
    if (!holds(at_most(1, divisor)) && !holds(at_most(0, divisor) && differ(divisor, 0))) return {};
    if (atom.kind == AtomKind::Remainder) {
      const bool is_non_negative = atom.rounding == Rounding::Euclidean || holds(at_most(0, dividend));
      if (!up) return {is_non_negative ? Polynomial(0) : 1 - divisor};
      return holds(at_most(0, dividend)) ? std::vector{divisor - 1, dividend} : std::vector{divisor - 1};
    }
    if (!holds(at_most(0, dividend))) return {};
    if (!up) return {0};
    std::vector<Polynomial> extremes;
    for (const UpperBound& top : maximise(dividend, known)) {
      if (top.size() > 1) continue;
      const auto [whole, left] = (top.front() + 1).divide(divisor);
      if (!can_spell(terms_, divisor.atoms()))
        extremes.push_back(top.front());
      else
        extremes.push_back(left.is_zero() ? whole - 1
                                          : terms_.divide(top.front(), divisor, Rounding::TowardsZero).first);
    }
    return extremes;
  }

  Site site_;
  Terms& terms_;
  Facts& facts_;
  size_t most_results_;
  int steps_left_ = kMaxSteps;
};

}  // namespace

std::vector<UpperBound> upper_bounds(const Polynomial& value, Site site, Terms& terms, Facts& facts,
                                     size_t most_results) {
  // A passed check bounds an index by its slice's length, which may be far more than the kernel's own guards allow.
  std::vector<Formula> known = facts.relevant(site, value.atoms(), false);
  std::vector<Formula> guards = known;
  std::erase_if(guards, [&](const Formula& fact) { return Facts::is_from_check(site, fact); });
  std::vector<UpperBound> bounds = Maximiser(site, terms, facts, most_results).maximise(value, guards);
  return bounds.empty() && guards.size() < known.size()
             ? Maximiser(site, terms, facts, most_results).maximise(value, known)
             : bounds;
}

}  // namespace oxide::prover
