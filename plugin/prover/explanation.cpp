#include "prover/explanation.hpp"

#include <llvm/ADT/StringExtras.h>

#include "prover/arithmetic/spelling.hpp"
#include "prover/checks/bounds.hpp"
#include "prover/findings.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;

constexpr size_t kMaxFindings = 6;

/// An oxide kernel need state only what would not be inferred.
void suggest(Finding& finding, const Model& proof) {
  Clauses clauses = clauses_of(proof);
  if (!proof.kernel.is_plain()) {
    clauses.assumed.clear();
    std::erase_if(clauses.premises, [](const Premise& premise) { return premise.kind != Premise::Kind::Guess; });
  }
  std::vector<std::string> conditions;
  for (const auto& [condition, reason] : clauses.all())
    conditions.push_back(StringRef(condition).contains("||") ? "(" + condition + ")" : condition);
  if (std::string all = join(conditions, " && "); fits_the_grammar(all)) finding.suggested_expects = std::move(all);
  finding.suggested_block = proof.hypotheses.block;
}

std::vector<Finding> describe_doubts(const Model& failed, size_t limit) {
  const Doubt& first = failed.doubts.front();
  // Races may only follow from a barrier that is in doubt.
  const bool tells_races = stage_of(failed) != Stage::Convergence;
  std::vector<Finding> findings;
  std::set<std::string> claims;
  for (const Doubt& doubt : failed.doubts) {
    if (findings.size() == (first.is_evident ? 1 : limit)) break;
    if ((tells_races || doubt.kind != FindingKind::Race) &&
        claims.insert(doubt.name.empty() ? doubt.claim : doubt.name).second)
      findings.push_back(describe_doubt(failed.kernel, doubt));
  }
  return findings;
}

}  // namespace

std::optional<Witness> Explanation::find_witness(Model& model, const Doubt& doubt) {
  return (search_ ? *search_ : search_.emplace(kernel_)).find(model, doubt);
}

std::vector<Finding> Explanation::find_faults(Model& model) {
  std::vector<Finding> faults;
  std::set<ObjectId> racing;
  std::set<std::set<Block>> missing_barriers;
  for (const Doubt& doubt : model.doubts) {
    const bool is_divergence = doubt.kind == FindingKind::DivergentBarrier || doubt.kind == FindingKind::DivergentWarp;
    if (doubt.kind == FindingKind::Unproven || (doubt.kind == FindingKind::Race && racing.contains(doubt.object)) ||
        faults.size() == kMaxFindings)
      continue;
    inference_.allow(Inference::kLaterWork / 2);
    const auto witness = find_witness(model, doubt);
    if (!witness) continue;
    if (doubt.kind == FindingKind::Race) racing.insert(doubt.object);
    const bool is_in_block = witness->kind == Witness::Kind::Race && kernel_.objects[doubt.object].is_shared() &&
                             witness->first.at != witness->second.at;
    if (is_in_block &&
        !missing_barriers.insert({witness->first.at->getParent(), witness->second.at->getParent()}).second)
      continue;
    faults.push_back(describe_fault(kernel_, doubt, *witness));
    // Whatever else is in doubt may only follow from this.
    if (is_divergence) break;
  }
  return faults;
}

std::vector<Finding> Explanation::of_failure(Model& failed) {
  Attempt remedy;
  try {
    Attempt shaped = inference_.find_block_shape(failed);
    Model& likeliest = shaped ? *shaped : failed;
    // Within a block, a guessed shape may itself be the cause.
    const bool is_sound_in_blocks = likeliest.doubts.empty() || stage_of(likeliest) == Stage::GlobalRaces;
    if (std::vector<Finding> faults = find_faults(is_sound_in_blocks ? likeliest : failed); !faults.empty())
      return faults;
    remedy = likeliest.doubts.empty() ? inference_.drop_needless_clauses(std::move(shaped))
                                      : inference_.find_conditions(likeliest);
  } catch (const TooComplex&) {
    return describe_doubts(failed, kMaxFindings);
  }
  std::vector<Finding> findings = describe_doubts(failed, remedy ? 1 : kMaxFindings);
  if (remedy) suggest(findings.front(), *remedy);
  return findings;
}

std::vector<Finding> Explanation::of_clauses(Model& proof) {
  const Clauses clauses = clauses_of(proof);
  if (clauses.is_empty()) return {};
  const auto& made = proof.assumptions.made();
  Hypotheses exact;
  for (const Assumption& assumption : made) exact.refused.insert(assumption.clause.condition);
  inference_.allow(Inference::kLaterWork);
  if (const Attempt strict = kernel_.task.grid ? inference_.try_attempt(exact, Thoroughness::AllDoubts) : nullptr) {
    if (std::vector<Finding> faults = find_faults(*strict); !faults.empty()) return faults;
  }
  Finding finding =
      describe_doubt(kernel_, {.at = made.empty() ? proof.accesses.back().at : made.front().site,
                               .claim = made.empty() ? "no size is negative" : "this arithmetic fits its type",
                               .missing = clauses.all().back().reason});
  suggest(finding, proof);
  return {finding};
}

std::vector<Finding> Explanation::of_checked_subscripts(Model& proof) {
  inference_.allow(Inference::kLaterWork);
  try {
    for (const Doubt& doubt : review_checked_subscripts(proof)) {
      if (const auto witness = find_witness(proof, doubt)) return {describe_fault(kernel_, doubt, *witness)};
    }
  } catch (const TooComplex&) {
    // The subscripts are checked as the kernel runs, so the proof stands.
    return {};
  }
  return {};
}

}  // namespace oxide::prover
