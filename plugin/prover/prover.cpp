#include "prover/prover.hpp"

#include <llvm/ADT/StringExtras.h>

#include "prover/attempt.hpp"
#include "prover/checks/bounds.hpp"
#include "prover/findings.hpp"
#include "prover/remedies.hpp"
#include "prover/witness/search.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;
using Attempt = std::unique_ptr<Model>;

/// In steps of the simplex: for the first attempt, for each later stage, and for each instruction on top.
constexpr std::uint64_t kProofWork = 30'000'000;
constexpr std::uint64_t kStageWork = 8'000'000;
constexpr std::uint64_t kWorkPerInstruction = 3000;
constexpr size_t kMaxClausesTriedAlone = 4;
constexpr int kOnlyGlobalRaces = 3;
constexpr size_t kMaxFindings = 6;
constexpr unsigned kMaxAddedConditions = 3;

class Strategy {
 public:
  explicit Strategy(const Kernel& kernel) : kernel_(kernel) {}

  Result run() {
    allow(kProofWork);
    Attempt model =
        attempt_proof(kernel_, {.conditions = kernel_.is_plain() ? std::vector<std::string>{} : divisor_signs(kernel_)},
                      resources_, Thoroughness::AllDoubts);
    if (is_unsatisfiable(*model))
      return {{{FindingKind::Unsatisfiable, false, nullptr,
                "no launch of kernel '" + name() + "' meets all of its oxide::expects"}},
              declared()};
    if (!model->doubts.empty()) {
      Attempt inferred = infer_conditions(*model);
      if (!inferred) return {explain(*model), declared()};
      model = std::move(inferred);
    }
    model = drop_needless_clauses(std::move(model));
    if (!kernel_.is_plain()) return conclude(*model);
    return {clauses_of(*model).empty() ? std::vector<Finding>{} : explain_clauses(*model), declared()};
  }

 private:
  const std::string& name() const { return kernel_.task.kernel.name; }
  const manifest::Contract& declared() const { return kernel_.task.kernel.contract; }
  void allow(std::uint64_t work) {
    resources_.limit = resources_.work + work + kWorkPerInstruction * kernel_.task.function.getInstructionCount();
  }

  bool is_unsatisfiable(Model& model) const {
    if (declared().expects.empty()) return false;
    Query query;
    for (const std::string& condition : declared().expects) query.facts.push_back(model.launch.parse(condition));
    model.facts.add_definitions(query.facts);
    return model.solver.refutes(query, Effort::Full);
  }

  /// Null if it runs out of resources.
  Attempt try_attempt(const Hypotheses& hypotheses, Thoroughness thoroughness) {
    try {
      return attempt_proof(kernel_, hypotheses, resources_, thoroughness);
    } catch (const TooComplex&) {
      return nullptr;
    }
  }

  Attempt try_proof(const Hypotheses& hypotheses) {
    Attempt model = try_attempt(hypotheses, Thoroughness::FirstDoubt);
    return model && model->doubts.empty() ? std::move(model) : nullptr;
  }

  /// Sizes are not negative, and a kernel that never asks for its block's index is meant for one block.
  Attempt infer_conditions(Model& failed) {
    if (any_of(failed.doubts,
               [](const Doubt& doubt) { return doubt.kind == FindingKind::Unproven && doubt.query.facts.empty(); }))
      return nullptr;
    allow(kStageWork);
    std::vector<std::string> guesses = sign_conditions(failed);
    if (!kernel_.is_plain() && !kernel_.read.grid[0]) guesses.push_back(single_block());
    if (guesses.empty()) return nullptr;
    Hypotheses hypotheses = failed.hypotheses;
    hypotheses.wrapping.clear();
    append_range(hypotheses.conditions, guesses);
    Attempt proof = try_proof(hypotheses);
    for (const std::string& guess : guesses) {
      if (!proof || hypotheses.conditions.size() == failed.hypotheses.conditions.size() + 1 || kernel_.is_plain())
        break;
      Hypotheses fewer = hypotheses;
      std::erase(fewer.conditions, guess);
      if (Attempt leaner = try_proof(fewer)) std::tie(proof, hypotheses) = std::pair(std::move(leaner), fewer);
    }
    return proof;
  }

  std::string single_block() const {
    return "gridDim.x == " +
           (kernel_.read.uses_clusters || kernel_.task.kernel.cluster ? std::string("clusterDim.x") : "1");
  }

  /// Unsigned arithmetic may be meant to wrap, so a clause against that stays only where the proof needs it.
  Attempt drop_needless_clauses(Attempt proof) {
    allow(kStageWork);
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
    for (size_t i = 0; !kernel_.is_plain() && texts.size() > 1 && i < std::min(texts.size(), kMaxClausesTriedAlone);
         ++i)
      drop(texts[i]);
    return proof;
  }

  std::vector<manifest::Clause> clauses_of(const Model& model) const {
    std::vector<manifest::Clause> clauses;
    clauses.reserve(model.hypotheses.conditions.size() + model.assumptions.made().size());
    for (const std::string& condition : model.hypotheses.conditions) {
      clauses.push_back({condition, condition == single_block() ? "the kernel never reads blockIdx.x"
                                                                : "a negative size would let threads collide"});
    }
    for (const Assumption& assumption : model.assumptions.made()) {
      const auto implies = [&](const Assumption& other) {
        const Formula &strong = other.formula, &weak = assumption.formula;
        return &other != &assumption && strong.kind() == Formula::Kind::NonNegative && weak.kind() == strong.kind() &&
               model.terms.range(weak.polynomial() - strong.polynomial()).low >= 0;
      };
      if (none_of(model.assumptions.made(), implies)) clauses.push_back(assumption.clause);
    }
    return clauses;
  }

  Result conclude(Model& proof) {
    Result result{.contract = declared()};
    if (any_of(proof.conditions, [](const auto& entry) { return probe_of(*entry.first) == Probe::None; })) {
      allow(kStageWork);
      try {
        for (const Doubt& doubt : review_checked_subscripts(proof)) {
          if (const auto witness = search().find(proof, doubt); witness && result.findings.empty())
            result.findings.push_back(describe_fault(kernel_, doubt, *witness));
        }
      } catch (const TooComplex&) {
        // The subscripts are checked as the kernel runs, so the proof stands.
        resources_.limit = resources_.work;
      }
    }
    result.contract.rank = proof.launch.rank;
    result.contract.inferred = proof.launch.shape_clauses;
    append_range(result.contract.inferred, clauses_of(proof));
    result.writes_globals = any_of(seq(kernel_.objects.size()), [&](ObjectId id) {
      return kernel_.objects[id].kind == Object::Kind::Global && kernel_.objects[id].is_written;
    });
    result.may_overflow = proof.values.may_overflow();
    return result;
  }

  WitnessSearch& search() { return search_ ? *search_ : search_.emplace(kernel_); }

  std::vector<Finding> find_faults(Model& model) {
    std::vector<Finding> faults;
    std::set<ObjectId> racing;
    std::set<std::set<Block>> missing_barriers;
    for (const Doubt& doubt : model.doubts) {
      const bool is_divergence =
          doubt.kind == FindingKind::DivergentBarrier || doubt.kind == FindingKind::DivergentWarp;
      if (doubt.kind == FindingKind::Unproven || (doubt.kind == FindingKind::Race && racing.contains(doubt.object)) ||
          faults.size() == kMaxFindings)
        continue;
      allow(kStageWork / 2);
      const auto witness = search().find(model, doubt);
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

  /// A plain kernel has no launcher to enforce what its proof assumed.
  std::vector<Finding> explain_clauses(Model& proof) {
    Hypotheses exact;
    for (const Assumption& assumption : proof.assumptions.made()) exact.refused.insert(assumption.clause.condition);
    allow(kStageWork);
    if (const Attempt strict = kernel_.task.grid ? try_attempt(exact, Thoroughness::AllDoubts) : nullptr) {
      if (std::vector<Finding> faults = find_faults(*strict); !faults.empty()) return faults;
    }
    const auto& made = proof.assumptions.made();
    const std::vector<manifest::Clause> clauses = clauses_of(proof);
    Finding finding =
        describe_doubt(kernel_, {.at = made.empty() ? proof.accesses.back().at : made.front().site,
                                 .claim = made.empty() ? "no size is negative" : "this arithmetic fits its type",
                                 .missing = clauses.back().reason});
    suggest(finding, proof);
    return {finding};
  }

  void suggest(Finding& finding, const Model& proof) const {
    std::vector<std::string> conditions;
    for (const manifest::Clause& clause : clauses_of(proof)) {
      const bool is_inferred =
          !kernel_.is_plain() && (!is_contained(proof.hypotheses.conditions, clause.condition) ||
                                  clause.condition.ends_with(" >= 0") || clause.condition == single_block());
      if (!is_inferred)
        conditions.push_back(StringRef(clause.condition).contains("||") ? "(" + clause.condition + ")"
                                                                        : clause.condition);
    }
    if (!conditions.empty()) finding.suggested_expects = join(conditions, " && ");
    finding.suggested_block = proof.hypotheses.block;
  }

  /// How many of the checks, in their order, an attempt has passed.
  int progress(const Model& model) const {
    const Doubt& first = model.doubts.front();
    if (first.kind == FindingKind::Race) return kernel_.objects[first.object].is_shared() ? 2 : kOnlyGlobalRaces;
    return first.kind == FindingKind::OutOfBounds ? 1 : 0;
  }

  /// A shape with which the proof goes through or, failing that, gets further.
  Attempt find_block_shape(Model& failed) {
    allow(2 * kStageWork);
    Hypotheses hypotheses{.conditions = failed.hypotheses.conditions};
    append_range(hypotheses.conditions, sign_conditions(failed));
    if (!kernel_.is_plain() && !kernel_.read.grid[0]) hypotheses.conditions.push_back(single_block());
    std::optional<manifest::Extents> plausible;
    int furthest = progress(failed);
    for (const manifest::Extents& shape : block_shapes(failed)) {
      hypotheses.block = shape;
      Attempt model = try_attempt(hypotheses, Thoroughness::FirstDoubt);
      if (model && model->doubts.empty()) {
        Attempt leaner = hypotheses.conditions.empty() ? nullptr : try_proof({.block = shape});
        return leaner ? std::move(leaner) : std::move(model);
      }
      if (model && progress(*model) > furthest) std::tie(plausible, furthest) = std::pair(shape, progress(*model));
    }
    if (!plausible) return nullptr;
    allow(kStageWork);
    hypotheses.block = plausible;
    return try_attempt(hypotheses, Thoroughness::AllDoubts);
  }

  Attempt find_conditions(Model& failed) {
    allow(kStageWork);
    Hypotheses hypotheses{failed.hypotheses.block, failed.hypotheses.conditions};
    Attempt latest;
    for (unsigned added = 0; added < kMaxAddedConditions; ++added) {
      Model& model = latest ? *latest : failed;
      const auto condition =
          model.doubts.front().query.facts.empty() ? std::nullopt : condition_against(model, model.doubts.front());
      if (!condition || is_contained(hypotheses.conditions, *condition)) break;
      hypotheses.conditions.push_back(*condition);
      latest = try_attempt(hypotheses, Thoroughness::AllDoubts);
      if (!latest || is_contradictory(*latest)) break;
      if (latest->doubts.empty()) return drop_needless_clauses(std::move(latest));
      if (Attempt proof = infer_conditions(*latest)) return drop_needless_clauses(std::move(proof));
    }
    return nullptr;
  }

  static bool is_contradictory(Model& model) {
    Query query{model.facts.everywhere()};
    model.facts.add_definitions(query.facts);
    return model.solver.refutes(query, Effort::Quick);
  }

  std::vector<Finding> explain(Model& model) {
    Attempt remedy;
    try {
      Attempt shaped = find_block_shape(model);
      Model& likeliest = shaped ? *shaped : model;
      // Within a block, a guessed shape may itself be the cause.
      const bool is_sound_in_blocks = likeliest.doubts.empty() || progress(likeliest) == kOnlyGlobalRaces;
      if (std::vector<Finding> faults = find_faults(is_sound_in_blocks ? likeliest : model); !faults.empty())
        return faults;
      remedy = likeliest.doubts.empty() ? drop_needless_clauses(std::move(shaped)) : find_conditions(likeliest);
    } catch (const TooComplex&) {
      remedy.reset();
    }
    std::vector<Finding> findings;
    std::set<std::string> claims;
    for (const Doubt& doubt : model.doubts) {
      if (model.doubts.front().is_evident && !findings.empty()) break;
      // Races may only follow from a barrier that is in doubt.
      if (doubt.kind == FindingKind::Race && model.doubts.front().kind != FindingKind::Race &&
          model.doubts.front().kind != FindingKind::OutOfBounds)
        continue;
      if (findings.size() < (remedy ? 1 : kMaxFindings) &&
          claims.insert(doubt.name.empty() ? doubt.claim : doubt.name).second)
        findings.push_back(describe_doubt(kernel_, doubt));
    }
    if (remedy) suggest(findings.front(), *remedy);
    return findings;
  }

  const Kernel& kernel_;
  Resources resources_;
  std::optional<WitnessSearch> search_;
};

}  // namespace

Result prove(const Task& task) {
  const auto give_up = [&](const DILocation* where, const std::string& reason) {
    return Result{{{.where = where, .message = "cannot prove kernel '" + task.kernel.name + "': " + reason}},
                  task.kernel.contract};
  };
  try {
    if (task.function.arg_size() != task.kernel.params.size())
      return give_up(nullptr, "its parameters are not understood");
    DimensionsRead read;
    if (const auto failure = prepare(task, read)) return give_up(failure->where, failure->reason);
    return Strategy(Kernel(task, read)).run();
  } catch (const TooComplex& limit) {
    return give_up(nullptr, limit.what());
  }
}

}  // namespace oxide::prover
