#include "prover/checks/thread_pair.hpp"

#include <llvm/ADT/SmallVectorExtras.h>

namespace oxide::prover {
namespace {

constexpr size_t kMaxRelations = 16;

}  // namespace

bool ThreadPair::is_in_step(AtomId id) {
  if (const auto known = atoms_in_step_.find(id); known != atoms_in_step_.end()) return known->second;
  const Atom& atom = model_.terms[id];
  bool in_step = (atom.kind != AtomKind::Opaque || atom.origin) &&
                 llvm::all_of(atom.arguments(), [&](AtomId argument) { return is_in_step(argument); });
  for (const llvm::Loop* loop = model_.kernel.control.loop_of(atom.origin); loop && in_step;
       loop = loop->getParentLoop())
    in_step = in_step_(*loop);
  return atoms_in_step_[id] = in_step;
}

bool ThreadPair::is_common(AtomId atom) {
  const auto [known, is_new] = common_.try_emplace(atom);
  if (is_new) known->second = (uniformity_.of(atom) & scope_) == 0 && is_in_step(atom);
  return known->second;
}

Polynomial ThreadPair::second(const Polynomial& value) {
  return value.rename([&](AtomId atom) { return is_common(atom) ? atom : twin(atom); });
}

Formula ThreadPair::second(const Formula& condition) {
  if (llvm::all_of(condition.atoms(), [&](AtomId atom) { return is_common(atom); })) return condition;
  return condition.map([&](const Polynomial& value) { return second(value); });
}

Formula ThreadPair::together(Spread scope) {
  Launch& launch = model_.launch;
  std::vector<Formula> parts;
  const auto agree = [&](const Polynomial& value) { parts.push_back(equal(value, second(value))); };
  for (unsigned d = 0; d < 3 && scope < kWithinGrid; ++d) {
    agree(scope == kWithinCluster ? launch.cluster_index(d) : launch.block_index[d]);
    if (scope == kSameThread) agree(launch.thread_index[d]);
  }
  if (scope > kSameThread && scope < kWithinBlock) agree(model_.terms.quotient(launch.flat_thread(), scope + 1));
  return Formula::all(parts);
}

/// A function gives equal results for equal operands, and some, like `^`, can be undone.
void ThreadPair::relate_functions(const AtomSet& first, const AtomSet& others, std::vector<Formula>& facts) {
  const size_t limit = facts.size() + kMaxRelations;
  for (const AtomId a : first) {
    const Atom& left = model_.terms[a];
    if (left.kind < AtomKind::PowerOfTwo) continue;
    for (const AtomId b : others) {
      const Atom& right = model_.terms[b];
      if (right.kind != left.kind || right.name != left.name || right.range != left.range || (a == b && is_common(a)))
        continue;
      if (facts.size() >= limit || (a != b && left.kind != AtomKind::BitXor && !left.is_one_to_one)) continue;
      std::vector<Formula> agreements{equal(Polynomial::of(a), second(Polynomial::of(b)))};
      for (const auto [x, y] : llvm::zip(left.operands, right.operands)) agreements.push_back(equal(x, second(y)));
      const auto implied = [&](size_t conclusion) {
        std::vector<Formula> premises = agreements;
        premises.erase(premises.begin() + conclusion);
        return !Formula::all(premises) || agreements[conclusion];
      };
      for (size_t i = 0; i < (left.kind == AtomKind::BitXor ? agreements.size() : 1); ++i) facts.push_back(implied(i));
      if (left.is_one_to_one) facts.push_back(!left.condition || !second(right.condition) || implied(1));
      if (left.kind != AtomKind::BitXor) continue;
      // If each thread's `x ^ bit` is the other's `x`, both are or neither is.
      for (const unsigned own : {0, 1}) {
        const Formula first_meets = equal(Polynomial::of(a), second(right.operands[own]));
        const Formula second_meets = equal(second(Polynomial::of(b)), left.operands[own]);
        if (agreements[2 - own].is_true())
          facts.push_back((first_meets && second_meets) || (!first_meets && !second_meets));
      }
    }
  }
}

/// Two threads that turn out to be of one warp have what a vote or a shuffle gave it in common.
Formula ThreadPair::agree_in_warps(const AtomSet& first, const AtomSet& others) {
  std::vector<Formula> agreements;
  for (const AtomId atom : first) {
    if (scope_ > kWithinWarp && model_.terms[atom].kind == AtomKind::Opaque && others.contains(atom) &&
        !is_common(atom) && (uniformity_.of(atom) & kWithinBlock) != 0 && (uniformity_.of(atom) & kWithinWarp) == 0 &&
        is_in_step(atom))
      agreements.push_back(equal(Polynomial::of(atom), Polynomial::of(twin(atom))));
  }
  return agreements.empty() ? true : !together(kWithinWarp) || Formula::all(agreements);
}

Query ThreadPair::query(const std::vector<Formula>& goal, Site first, Site second_site) {
  Query query;
  for (const Formula& part : goal) llvm::append_range(query.facts, part.conjuncts());
  std::array<llvm::SmallVector<AtomId>, 2> seeds;
  for (const Formula& fact : query.facts) {
    for (const AtomId atom : fact.atoms()) {
      if (atom == original(atom)) seeds[0].push_back(atom);
      if (atom != original(atom) || is_common(atom)) seeds[1].push_back(original(atom));
    }
  }
  std::array<AtomSet, 2> closures;
  std::array<AtomSet, 2> related;
  std::array<std::vector<Formula>, 2> conditions;
  for (const unsigned side : {0, 1}) {
    conditions[side] = model_.facts.relevant(side == 0 ? first : second_site, seeds[side], true);
    model_.terms.close(seeds[side], closures[side]);
    related[side] = closures[side];
    for (const Formula& condition : conditions[side]) {
      llvm::copy_if(condition.atoms(), std::inserter(related[side], related[side].end()),
                    [&](AtomId atom) { return model_.terms[atom].kind == AtomKind::BitXor; });
    }
  }
  std::vector<Formula> relations;
  relate_functions(related[0], related[1], relations);
  const auto add = [&](const Formula& fact, unsigned side) {
    const Formula own = side == 0 ? fact : second(fact);
    if (!own.is_true() && !llvm::is_contained(query.facts, own)) query.facts.push_back(own);
  };
  for (const unsigned side : {0, 1}) {
    for (const Formula& condition : conditions[side]) {
      add(condition, side);
      model_.terms.close(condition.atoms(), closures[side]);
    }
  }
  if (const Formula in_warps = agree_in_warps(closures[0], closures[1]); !in_warps.is_true()) {
    relations.push_back(in_warps);
    const auto atoms = llvm::map_to_vector(in_warps.atoms(), original);
    for (AtomSet& closure : closures) model_.terms.close(atoms, closure);
  }
  for (const unsigned side : {0, 1}) {
    for (const AtomId atom : closures[side]) {
      if (model_.terms[atom].kind != AtomKind::Remainder) add(model_.terms[atom].definition, side);
      if (is_common(atom)) query.common.insert(atom);
    }
  }
  for (const Formula& relation : relations) add(relation, 0);
  return query;
}

}  // namespace oxide::prover
