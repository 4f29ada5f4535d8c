#include "prover/prover.hpp"

#include "prover/explanation.hpp"
#include "prover/prepare/prepare.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;

Result give_up(const Task& task, const DILocation* where, const std::string& reason) {
  return {{{.where = where, .message = "cannot prove kernel '" + task.kernel.name + "': " + reason}},
          task.kernel.contract};
}

bool is_unsatisfiable(Model& model) {
  Query query;
  for (const std::string& condition : model.kernel.task.kernel.contract.expects)
    query.facts.push_back(model.launch.parse(condition));
  if (query.facts.empty()) return false;
  model.facts.add_definitions(query.facts);
  return model.solver.refutes(query, Effort::Full);
}

Result conclude(Model& proof, std::vector<Finding> findings) {
  const Objects& objects = proof.kernel.objects;
  Result result{std::move(findings), proof.kernel.task.kernel.contract};
  result.contract.rank = proof.launch.rank;
  result.contract.inferred = proof.launch.shape_clauses;
  append_range(result.contract.inferred, clauses_of(proof).all());
  result.writes_globals = any_of(seq(objects.size()), [&](ObjectId id) {
    return objects[id].kind == Object::Kind::Global && objects[id].is_written;
  });
  result.may_overflow = proof.values.may_overflow();
  return result;
}

Result prove_prepared(const Kernel& kernel) {
  const manifest::Kernel& declared = kernel.task.kernel;
  Inference inference(kernel);
  Explanation explanation(kernel, inference);
  Attempt model = inference.first_attempt();
  if (is_unsatisfiable(*model)) {
    return {{{.kind = FindingKind::Unsatisfiable,
              .message = "no launch of kernel '" + declared.name + "' meets all of its oxide::expects"}},
            declared.contract};
  }
  if (kernel.is_plain() && (declared.contract.block || kernel.task.grid) && is_contradictory(*model))
    return give_up(kernel.task, nullptr, "the launch that was given breaks its own assert or __builtin_assume");
  if (!model->doubts.empty()) {
    Attempt inferred = inference.add_usual_premises(*model);
    if (!inferred) return {explanation.of_failure(*model), declared.contract};
    model = std::move(inferred);
  }
  model = inference.drop_needless_clauses(std::move(model));
  if (kernel.is_plain()) return {explanation.of_clauses(*model), declared.contract};
  return conclude(*model, explanation.of_checked_subscripts(*model));
}

}  // namespace

Result prove(const Task& task) {
  try {
    if (task.function.arg_size() != task.kernel.params.size())
      return give_up(task, nullptr, "its parameters are not understood");
    DimensionsRead read;
    if (const auto failure = prepare(task, read)) return give_up(task, failure->where, failure->reason);
    return prove_prepared(Kernel(task, read));
  } catch (const TooComplex& limit) {
    return give_up(task, nullptr, limit.what());
  }
}

}  // namespace oxide::prover
