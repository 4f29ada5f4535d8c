#include "prover/model/facts.hpp"

#include <llvm/IR/Instruction.h>

namespace oxide::prover {
namespace {

// Leaving a fact out is always sound, and keeps a query's cost apart from the kernel's length.
constexpr size_t kNearestChecks = 24;
constexpr size_t kNearestConditions = 96;
constexpr size_t kMaxFactSize = 48;

}  // namespace

const Fact* Facts::extend(const Fact* older, const Formula& formula, Fact::Kind kind) {
  for (const Formula& conjunct : formula.conjuncts()) {
    const Fact* older_condition = older && older->kind == Fact::Kind::Check ? older->older_condition : older;
    if (conjunct.size() <= kMaxFactSize) older = &links_.emplace_back(Fact{conjunct, kind, older, older_condition});
  }
  return older;
}

void Facts::add_everywhere(const Formula& formula) {
  llvm::copy_if(formula.conjuncts(), std::back_inserter(everywhere_),
                [&](const Formula& fact) { return !llvm::is_contained(everywhere_, fact); });
}

std::vector<Formula> Facts::relevant(Site site, llvm::ArrayRef<AtomId> atoms, bool all_branches) const {
  std::vector<Fact> known;
  size_t checks = 0;
  for (const Fact* fact = site.facts; fact && known.size() < kNearestChecks + kNearestConditions;) {
    known.push_back(*fact);
    checks += fact->kind == Fact::Kind::Check ? 1 : 0;
    fact = checks < kNearestChecks ? fact->older : fact->older_condition;
  }
  for (const Formula& formula : everywhere_) known.push_back({formula, Fact::Kind::Assumed});

  AtomSet scope;
  terms_.close(atoms, scope);
  const auto in_scope = [&](AtomId atom) { return scope.contains(atom); };
  const auto bears = [&](const Fact& fact) {
    const auto is_current = [&](AtomId root) {
      const Atom& atom = terms_[root];
      if (in_scope(root) || atom.kind == AtomKind::Input) return true;
      if (fact.kind == Fact::Kind::Check) return false;
      const llvm::Loop* loop = control_.loop_of(atom.origin);
      return !loop || loop->contains(site.instruction);
    };
    if (fact.formula.is_false()) return true;
    const bool touches = llvm::any_of(fact.formula.atoms(), in_scope) ||
                         !terms_.all_roots(fact.formula.atoms(), [&](AtomId root) { return !in_scope(root); });
    const bool is_wanted = touches || (all_branches && fact.kind == Fact::Kind::Branch);
    const bool bounds_scope = llvm::any_of(
        fact.formula.atoms(), [&](AtomId atom) { return in_scope(atom) && terms_[atom].kind > AtomKind::ThreadIndex; });
    // Such as `threadIdx.x == winner`, wherever the winner comes from.
    const bool singles_out =
        touches && all_branches && fact.kind == Fact::Kind::Branch && fact.formula.kind() == Formula::Kind::Zero;
    return bounds_scope || singles_out || (is_wanted && terms_.all_roots(fact.formula.atoms(), is_current));
  };
  std::vector<bool> taken(known.size());
  for (int pass = 0; pass < 3; ++pass) {
    bool grew = false;
    for (size_t i = 0; i < known.size(); ++i) {
      if (taken[i] || !bears(known[i])) continue;
      taken[i] = grew = true;
      if (known[i].kind != Fact::Kind::Check || pass == 0) terms_.close(known[i].formula.atoms(), scope);
    }
    if (!grew) break;
  }
  std::vector<Formula> facts;
  for (size_t i = 0; i < known.size(); ++i) {
    if (taken[i] && !llvm::is_contained(facts, known[i].formula)) facts.push_back(known[i].formula);
  }
  return facts;
}

bool Facts::is_from_check(Site site, const Formula& formula) {
  bool is_checked = false;
  size_t tried = 0;
  for (const Fact* fact = site.facts; fact && tried < kNearestChecks + kNearestConditions;
       fact = fact->older, ++tried) {
    if (fact->formula != formula) continue;
    if (fact->kind != Fact::Kind::Check) return false;
    is_checked = true;
  }
  return is_checked;
}

void Facts::add_definitions(std::vector<Formula>& facts) const {
  AtomSet atoms;
  for (const Formula& fact : facts) terms_.close(fact.atoms(), atoms);
  for (const AtomId atom : atoms) {
    const Atom& described = terms_[atom];
    if (!described.definition.is_true() && described.kind != AtomKind::Remainder) facts.push_back(described.definition);
  }
}

Query Facts::counterexample(Site site, const Formula& goal, bool all_branches) const {
  Query query{{!goal}};
  llvm::append_range(query.facts, relevant(site, goal.atoms(), all_branches));
  add_definitions(query.facts);
  return query;
}

bool Facts::proves(Site site, const Formula& goal, Effort effort) {
  return llvm::all_of(goal.conjuncts(), [&](const Formula& part) {
    if (part.kind() == Formula::Kind::NonNegative && terms_.range(part.polynomial()).low >= 0) return true;
    const Fact* fact = site.facts;
    for (size_t tried = 0; fact && tried < kNearestChecks; ++tried, fact = fact->older) {
      if (fact->formula == part) return true;
    }
    return solver_.refutes(counterexample(site, part, effort == Effort::Full), effort);
  });
}

}  // namespace oxide::prover
