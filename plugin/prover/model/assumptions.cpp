#include "prover/model/assumptions.hpp"

#include "prover/arithmetic/spelling.hpp"
#include "prover/model/extremes.hpp"

namespace oxide::prover {
namespace {

constexpr size_t kMaxGuards = 3;
constexpr size_t kMaxAlternatives = 4;
constexpr size_t kMaxClauseLength = 2000;

Formula all_within(const UpperBound& bound, Int limit, Terms& terms) {
  std::vector<Formula> corners;
  for (const Polynomial& corner : bound) {
    if (terms.range(corner).high <= limit) continue;
    // No launch that reaches a division has a divisor of zero, and the launcher must not divide by one.
    std::vector<Formula> cases;
    AtomSet atoms;
    terms.close(corner.atoms(), atoms);
    for (const AtomId atom : atoms) {
      if (terms[atom].kind == AtomKind::Quotient && terms.range(terms[atom].operands[1]).contains(0))
        cases.push_back(equal(terms[atom].operands[1], 0));
    }
    cases.push_back(at_most(corner, limit));
    corners.push_back(Formula::any(cases));
  }
  return Formula::all(corners);
}

}  // namespace

Formula Assumptions::is_skipped(Site site) const {
  std::vector<Formula> escapes;
  for (const Fact* fact = site.facts; fact && escapes.size() < kMaxGuards; fact = fact->older_condition) {
    const auto is_named_input = [&](AtomId atom) {
      return terms_[atom].kind == AtomKind::Input && can_spell(terms_, atom);
    };
    if (fact->kind == Fact::Kind::Branch && llvm::all_of(fact->formula.atoms(), is_named_input))
      escapes.push_back(!fact->formula);
  }
  return Formula::any(escapes);
}

std::optional<bool> Assumptions::holds_at_size(const Formula& condition, Int argument, Int blocks) const {
  return terms_.evaluate(condition, [&](AtomId atom) -> std::optional<Int> {
    const Atom& input = terms_[atom];
    if (input.kind != AtomKind::Input) return std::nullopt;
    const Int size = launch_.arguments().contains(atom)    ? argument
                     : launch_.grid_size[0].contains(atom) ? blocks
                                                           : std::min<Int>(blocks, 256);
    return std::clamp(size, input.range.low, input.range.high);
  });
}

bool Assumptions::add(Site site, const std::vector<Formula>& conditions, const std::string& reason, bool is_tentative) {
  std::vector<Assumption> added;
  for (const Formula& condition : conditions) {
    const Formula formula = is_skipped(site) || condition;
    if (formula.is_true()) continue;
    const auto text = spell(terms_, formula);
    if (condition.is_false() || !text || hypotheses_.refused.contains(*text) || text->size() > kMaxClauseLength)
      return false;
    // A bound that only an absurd launch breaks does no harm, and is not worth a second attempt without it.
    const auto is_length = [&](AtomId atom) {
      return !launch_.arguments().contains(atom) || terms_[atom].name.ends_with(".len()");
    };
    const bool is_of_lengths = llvm::all_of(condition.atoms(), is_length);
    const bool is_lax = condition.is_literal() &&
                        condition.polynomial().constant() >= power_of_two(is_of_lengths ? 20 : 62) &&
                        holds_at_size(condition, power_of_two(is_of_lengths ? 28 : 40), power_of_two(20)) == true;
    added.push_back({{*text, reason}, formula, site.instruction, is_tentative && !is_lax});
  }
  for (Assumption& assumption : added) {
    const auto same = llvm::find_if(made_, [&](const Assumption& made) { return made.formula == assumption.formula; });
    if (same == made_.end()) {
      // A sign is worth knowing everywhere.
      const Formula& fact = assumption.formula;
      if (fact.kind() == Formula::Kind::NonNegative && fact.atoms().size() == 1 && fact.polynomial().constant() <= 0)
        facts_.add_everywhere(fact);
      made_.push_back(std::move(assumption));
    } else {
      same->is_tentative &= assumption.is_tentative;
    }
  }
  return true;
}

Formula Assumptions::condition_for(Site site, const Polynomial& value, Int limit) {
  const std::vector<UpperBound> bounds = upper_bounds(value, site, terms_, facts_, 1);
  return bounds.empty() ? false : all_within(bounds.front(), limit, terms_);
}

bool Assumptions::bound(Site site, const Polynomial& value, Int limit, const std::string& reason, bool is_tentative) {
  const Formula condition = condition_for(site, value, limit);
  const bool is_plausible = llvm::any_of(std::array{std::pair{8, 4}, std::pair{1024, 1024}}, [&](const auto& size) {
    return holds_at_size(condition, size.first, size.second) == true;
  });
  return is_plausible && add(site, condition.conjuncts(), reason, is_tentative);
}

bool Assumptions::bound_closely(Site site, const Polynomial& value, Int limit, const std::string& reason) {
  // The bounds use only inequalities on the thread's place, so any other condition may keep a thread further in.
  for (const Fact* fact = site.facts; fact; fact = fact->older_condition) {
    const auto is_place = [&](AtomId root) { return !terms_[root].is_data(); };
    if (fact->kind != Fact::Kind::Branch) continue;
    const bool is_simple =
        fact->formula.kind() == Formula::Kind::NonNegative || can_spell(terms_, fact->formula.atoms()) ||
        (fact->formula.kind() == Formula::Kind::Zero &&
         terms_.all_roots(value.atoms(), [&](AtomId root) { return terms_[root].kind == AtomKind::Input; }));
    if (!is_simple || !terms_.all_roots(fact->formula.atoms(), is_place)) return false;
  }
  if (!terms_.all_roots(value.atoms(), [&](AtomId root) {
        return terms_[root].kind != AtomKind::Function && terms_[root].kind != AtomKind::Opaque;
      }))
    return false;
  std::vector<Formula> alternatives;
  for (const UpperBound& bound : upper_bounds(value, site, terms_, facts_, kMaxAlternatives))
    alternatives.push_back(all_within(bound, limit, terms_));
  return add(site, {Formula::any(alternatives)}, reason, false);
}

bool Assumptions::require(Site site, const Formula& condition, const std::string& reason, bool is_tentative) {
  if (!can_spell(terms_, condition.atoms()) || !add(site, {condition}, reason, is_tentative)) return false;
  facts_.add_everywhere(is_skipped(site) || condition);
  return true;
}

}  // namespace oxide::prover
