#include "prover/checks/positions.hpp"

namespace oxide::prover {

using namespace llvm;
using ir::Op;

Positions::Positions(const Model& model, const Barriers& barriers, const Phases& phases)
    : control_(model.kernel.control), calls_(control_.blocks().size()) {
  for (const CallBase* call : model.synchronisations) {
    const Op op = model.kernel.operation(*call).op;
    const bool is_queued =
        op == Op::AsyncCommit || op == Op::AsyncWait || (op >= Op::CopyAsyncCommit && op <= Op::CopyAsyncWaitAll);
    if (is_queued || barriers.scopes.contains(call) || phases.contains(call))
      calls_[control_.index(call->getParent())].push_back(call);
  }
}

Position Positions::of(const Instruction& instruction) const {
  const unsigned index = control_.index(instruction.getParent());
  return {index, partition_point(calls_[index], [&](const CallBase* call) { return call->comesBefore(&instruction); }) -
                     calls_[index].begin()};
}

}  // namespace oxide::prover
