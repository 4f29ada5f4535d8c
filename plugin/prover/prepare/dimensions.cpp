#include "prover/prepare/dimensions.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

#include "ir/builder.hpp"
#include "ir/operations.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;
using ir::Op;

constexpr StringRef kNumberingFunctions[] = {
    "flat_thread_index", "flat_block_size", "thread_rank", "block_rank", "size",
    "num_threads",       "num_blocks",      "RowMajorTid"};

/// Libraries number threads through all three dimensions, whichever of them the kernel uses.
bool only_numbers_threads(const Instruction& instruction) {
  for (const DILocation* place = instruction.getDebugLoc().get(); place; place = place->getInlinedAt()) {
    const StringRef function = place->getScope()->getSubprogram()->getName().split('<').first;
    const StringRef file = place->getFilename();
    const bool is_library =
        file.contains("oxide/device/") || file.contains("cooperative_groups") || file.contains("cub/");
    if (is_library && is_contained(kNumberingFunctions, function)) return true;
  }
  return false;
}

void note_dimension(const CallBase& call, const ir::Operation& operation, DimensionsRead& read) {
  const Op op = operation.op;
  if (operation.dimension > 0 && only_numbers_threads(call)) return;
  if (op == Op::ThreadIndex || op == Op::BlockSize) read.block[operation.dimension] = true;
  if (op == Op::BlockIndex || op == Op::GridSize) read.grid[operation.dimension] = true;
  if (op == Op::LaneIndex || (op >= Op::WarpSync && op <= Op::ActiveMask)) read.block[0] = true;
  read.uses_warps |=
      ir::is_warp_operation(op) || (op == Op::Converged && !cast<Constant>(call.getArgOperand(0))->isNullValue());
  read.uses_clusters |=
      op == Op::ClusterRank || op == Op::ClusterSize || op == Op::ClusterSync || op == Op::MapSharedRank;
}

}  // namespace

DimensionsRead read_dimensions(const Task& task) {
  DimensionsRead read;
  for (Instruction& instruction : make_early_inc_range(instructions(task.function))) {
    auto* call = dyn_cast<CallBase>(&instruction);
    if (!call) continue;
    const ir::Operation operation = ir::classify(*call);
    if (operation.op == Op::Converged && !isa<ConstantInt>(call->getArgOperand(0))) continue;
    note_dimension(*call, operation, read);
    const auto& extents = operation.op == Op::BlockSize ? task.kernel.contract.block : task.grid;
    if (extents && (operation.op == Op::BlockSize || operation.op == Op::GridSize)) {
      ir::Replacer(*call).replace(ConstantInt::get(call->getType(), (*extents)[operation.dimension]));
    }
  }
  return read;
}

}  // namespace oxide::prover
