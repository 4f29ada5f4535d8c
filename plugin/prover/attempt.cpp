#include "prover/attempt.hpp"

#include "prover/checks/bounds.hpp"
#include "prover/checks/races.hpp"
#include "prover/checks/sequences.hpp"

namespace oxide::prover {
namespace {

void run_checks(Model& model, bool stop_at_first) {
  const auto is_over = [&] { return stop_at_first && !model.doubts.empty(); };
  if (is_over()) return;
  Lanes lanes(model);
  Uniformity uniformity(model, lanes);
  Convergence convergence(model, lanes, uniformity);
  const Barriers barriers = convergence.check();
  const Phases phases = check_phases(model, convergence);
  check_sequences(model, lanes, barriers, phases);
  if (!is_over()) check_bounds(model, uniformity);
  if (!is_over()) check_races(model, uniformity, barriers, phases, stop_at_first);
}

}  // namespace

std::unique_ptr<Model> attempt_proof(const Kernel& kernel, Hypotheses hypotheses, Resources& resources,
                                     Thoroughness thoroughness) {
  for (;;) {
    auto model = std::make_unique<Model>(kernel, hypotheses, resources);
    std::vector<const llvm::Value*> wrapping = model->values.confirm_loop_variables();
    if (wrapping.empty()) {
      run_checks(*model, thoroughness == Thoroughness::FirstDoubt);
      wrapping = model->values.confirm_loop_variables();
    }
    if (wrapping.empty()) return model;
    hypotheses.wrapping.insert(wrapping.begin(), wrapping.end());
  }
}

}  // namespace oxide::prover
