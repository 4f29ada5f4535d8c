#include "prover/prover.hpp"

namespace oxide::prover {

Result prove(const Task& task) {
  return {.findings = {{.message = "kernel '" + task.kernel.name + "' has not been proved"}},
          .contract = task.kernel.contract};
}

}  // namespace oxide::prover
