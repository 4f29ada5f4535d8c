#include "runtime/step.hpp"

#include "runtime/internals.hpp"

namespace oxide::detail {
namespace {

/// Steps that die with this one wait their turn in a list, since a long chain would overflow the stack.
void delete_step(const Step* step) {
  thread_local std::vector<const Step*>* waiting = nullptr;
  if (waiting != nullptr) {
    waiting->push_back(step);
    return;
  }
  std::vector<const Step*> steps{step};
  waiting = &steps;
  while (!steps.empty()) {
    const Step* next = steps.back();
    steps.pop_back();
    delete next;
  }
  waiting = nullptr;
}

void summarise(Step& step, const Step* part) {
  if (part == nullptr || step.error) return;
  step.error = part->error;
  if (step.runtime == nullptr) step.runtime = part->runtime;
  if (part->runtime != nullptr && part->runtime != step.runtime) step.error = mixed_contexts();
}

}  // namespace

DeviceOperation make_operation(Step step) {
  summarise(step, step.previous.get());
  if (const auto* branches = std::get_if<Step::Branches>(&step.work)) {
    for (const DeviceOperation& branch : *branches) summarise(step, Internals::last_step(branch).get());
  }
  return Internals::operation({new Step(std::move(step)), delete_step});
}

DeviceOperation make_operation(std::shared_ptr<const Task> task) {
  const Runtime* runtime = task->runtime.get();
  return make_operation(Step{.work = std::move(task), .runtime = runtime});
}

std::exception_ptr mixed_contexts() {
  return std::make_exception_ptr(LaunchError("cannot run the operation: part of it belongs to another context"));
}

}  // namespace oxide::detail
