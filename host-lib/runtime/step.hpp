// What an operation is made of: an immutable list of steps, shared between operations and linked from last to first.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <oxide/host/error.hpp>
#include <variant>
#include <vector>

#include "runtime/hazards.hpp"

namespace oxide::detail {

/// A checked command, with all that it points to.
struct Task {
  std::shared_ptr<Runtime> runtime;
  std::vector<std::shared_ptr<const void>> owners;
  std::vector<std::byte> arguments;
  std::vector<Range> regions;
  Command command;
  std::vector<Use> uses;
};

struct Continuation {
  std::function<DeviceOperation()> make_next;
  bool reads_results;
};

struct Step {
  using Branches = std::vector<DeviceOperation>;

  std::shared_ptr<const Step> previous;
  std::variant<Branches, std::shared_ptr<const Task>, Continuation> work;
  /// Of this step, its branches and all before it: their context if they have one, and their first error.
  const Runtime* runtime = nullptr;
  std::exception_ptr error;
};

/// Fills in the step's summary of its parts.
DeviceOperation make_operation(Step step);
DeviceOperation make_operation(std::shared_ptr<const Task> task);

/// The result of `make`, or an operation that gives its error to whoever waits.
template <class Make>
DeviceOperation defer_errors(const Make& make) {
  try {
    return make();
  } catch (const Error&) {
    return make_operation(Step{.error = std::current_exception()});
  }
}

/// The error of an operation that spans contexts.
std::exception_ptr mixed_contexts();

}  // namespace oxide::detail
