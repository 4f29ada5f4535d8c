#include "prover/inference.hpp"

#include "prover/remedies.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;

constexpr std::uint64_t kProofWork = 30'000'000;
constexpr std::uint64_t kWorkPerInstruction = 3000;
constexpr size_t kMaxClausesTriedAlone = 4;
constexpr unsigned kMaxAddedConditions = 3;

std::string reason_for(Premise::Kind kind) {
  return kind == Premise::Kind::SingleBlock ? "the kernel never reads blockIdx.x"
                                            : "a negative size would let threads collide";
}

}  // namespace

bool is_contradictory(Model& model) {
  const auto ends = [](Block block) { return isa<ReturnInst>(block->getTerminator()); };
  const auto end = find_if(model.kernel.control.blocks(), ends);
  if (end == model.kernel.control.blocks().end())
    return model.kernel.control.is_doomed(model.kernel.control.blocks().front());
  Query query{model.facts.everywhere()};
  // The exits of loops say nothing about the launch, and would make the query as long as the kernel.
  const auto is_of_launch = [&](AtomId root) { return model.terms[root].kind <= AtomKind::ThreadIndex; };
  for (const Fact* fact = model.facts.at(*(*end)->getTerminator()).facts; fact; fact = fact->older_condition) {
    if (model.terms.all_roots(fact->formula.atoms(), is_of_launch)) query.facts.push_back(fact->formula);
  }
  model.facts.add_definitions(query.facts);
  return model.solver.refutes(query, Effort::Quick);
}

Stage stage_of(const Model& failed) {
  const Doubt& first = failed.doubts.front();
  if (first.kind == FindingKind::Race)
    return failed.kernel.objects[first.object].is_shared() ? Stage::SharedRaces : Stage::GlobalRaces;
  return first.kind == FindingKind::OutOfBounds ? Stage::Bounds : Stage::Convergence;
}

std::vector<manifest::Clause> Clauses::all() const {
  std::vector<manifest::Clause> clauses;
  clauses.reserve(premises.size() + assumed.size());
  for (const Premise& premise : premises) clauses.push_back({premise.condition, reason_for(premise.kind)});
  append_range(clauses, assumed);
  return clauses;
}

Clauses clauses_of(const Model& model) {
  Clauses clauses{model.hypotheses.premises};
  for (const Assumption& assumption : model.assumptions.made()) {
    const auto implies = [&](const Assumption& other) {
      const Formula &strong = other.formula, &weak = assumption.formula;
      return &other != &assumption && strong.kind() == Formula::Kind::NonNegative && weak.kind() == strong.kind() &&
             model.terms.range(weak.polynomial() - strong.polynomial()).low >= 0;
    };
    if (none_of(model.assumptions.made(), implies)) clauses.assumed.push_back(assumption.clause);
  }
  return clauses;
}

void Inference::allow(std::uint64_t work) {
  resources_.limit = resources_.work + work + kWorkPerInstruction * kernel_.task.function.getInstructionCount();
}

Attempt Inference::first_attempt() {
  allow(kProofWork);
  return attempt_proof(kernel_, {.premises = kernel_.is_plain() ? std::vector<Premise>{} : divisor_signs(kernel_)},
                       resources_, Thoroughness::AllDoubts);
}

Attempt Inference::try_attempt(const Hypotheses& hypotheses, Thoroughness thoroughness) {
  try {
    return attempt_proof(kernel_, hypotheses, resources_, thoroughness);
  } catch (const TooComplex&) {
    return nullptr;
  }
}

Attempt Inference::try_proof(const Hypotheses& hypotheses) {
  Attempt model = try_attempt(hypotheses, Thoroughness::FirstDoubt);
  return model && model->doubts.empty() ? std::move(model) : nullptr;
}

Attempt Inference::add_usual_premises(Model& failed) {
  if (any_of(failed.doubts,
             [](const Doubt& doubt) { return doubt.kind == FindingKind::Unproven && doubt.query.facts.empty(); }))
    return nullptr;
  allow(kLaterWork);
  const std::vector<Premise> usual = usual_premises(failed);
  if (usual.empty()) return nullptr;
  Hypotheses hypotheses = failed.hypotheses;
  hypotheses.wrapping.clear();
  append_range(hypotheses.premises, usual);
  Attempt proof = try_proof(hypotheses);
  for (const Premise& premise : usual) {
    if (!proof || hypotheses.premises.size() == failed.hypotheses.premises.size() + 1 || kernel_.is_plain()) break;
    Hypotheses fewer = hypotheses;
    std::erase(fewer.premises, premise);
    if (Attempt leaner = try_proof(fewer)) std::tie(proof, hypotheses) = std::pair(std::move(leaner), fewer);
  }
  return proof;
}

Attempt Inference::drop_needless_clauses(Attempt proof) {
  allow(kLaterWork);
  const auto tentative = [&](const Model& model) {
    std::vector<std::string> texts;
    for (const Assumption& assumption : model.assumptions.made()) {
      if (assumption.is_tentative || kernel_.is_plain()) texts.push_back(assumption.clause.condition);
    }
    return texts;
  };
  const auto drop = [&](ArrayRef<std::string> texts) {
    Hypotheses stricter = proof->hypotheses;
    stricter.refused.insert(texts.begin(), texts.end());
    Attempt leaner = try_proof(stricter);
    const bool is_better = leaner && tentative(*leaner).size() <= tentative(*proof).size();
    if (is_better) proof = std::move(leaner);
    return is_better;
  };
  std::vector<std::string> texts = tentative(*proof);
  for (unsigned round = 0; round < kMaxAddedConditions && !texts.empty() && drop(texts); ++round)
    texts = tentative(*proof);
  for (size_t i = 0; !kernel_.is_plain() && texts.size() > 1 && i < std::min(texts.size(), kMaxClausesTriedAlone); ++i)
    drop(texts[i]);
  return proof;
}

Attempt Inference::find_block_shape(Model& failed) {
  allow(2 * kLaterWork);
  Hypotheses hypotheses{.premises = failed.hypotheses.premises};
  append_range(hypotheses.premises, usual_premises(failed));
  std::optional<manifest::Extents> plausible;
  Stage furthest = stage_of(failed);
  for (const manifest::Extents& shape : block_shapes(failed)) {
    hypotheses.block = shape;
    Attempt model = try_attempt(hypotheses, Thoroughness::FirstDoubt);
    if (!model || is_contradictory(*model)) continue;
    if (model->doubts.empty()) {
      Attempt leaner = hypotheses.premises.empty() ? nullptr : try_proof({.block = shape});
      return leaner ? std::move(leaner) : std::move(model);
    }
    if (stage_of(*model) > furthest) std::tie(plausible, furthest) = std::pair(shape, stage_of(*model));
  }
  if (!plausible) return nullptr;
  allow(kLaterWork);
  hypotheses.block = plausible;
  return try_attempt(hypotheses, Thoroughness::AllDoubts);
}

Attempt Inference::find_conditions(Model& failed) {
  allow(kLaterWork);
  Hypotheses hypotheses{failed.hypotheses.block, failed.hypotheses.premises};
  Attempt latest;
  for (unsigned added = 0; added < kMaxAddedConditions; ++added) {
    Model& model = latest ? *latest : failed;
    const auto condition =
        model.doubts.front().query.facts.empty() ? std::nullopt : condition_against(model, model.doubts.front());
    if (!condition) break;
    const Premise guess{Premise::Kind::Guess, *condition};
    if (is_contained(hypotheses.premises, guess)) break;
    hypotheses.premises.push_back(guess);
    latest = try_attempt(hypotheses, Thoroughness::AllDoubts);
    if (!latest || is_contradictory(*latest)) break;
    if (latest->doubts.empty()) return drop_needless_clauses(std::move(latest));
    if (Attempt proof = add_usual_premises(*latest)) return drop_needless_clauses(std::move(proof));
  }
  return nullptr;
}

}  // namespace oxide::prover
