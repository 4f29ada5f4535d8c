#include "lowering/unrolling.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <bit>

#include "lowering/alias_facts.hpp"

namespace oxide::lowering {

using namespace llvm;

namespace {

constexpr unsigned kMaxCount = 16;
constexpr unsigned kMaxUnrolledInstructions = 256;
/// Each load in flight takes registers, and a thread's registers are taken from its neighbours.
constexpr unsigned kMaxBytesInFlight = 128;

bool has_cheap_trip_count(const Loop& loop, ScalarEvolution& evolution) {
  const SCEV* count = evolution.getBackedgeTakenCount(&loop);
  return !isa<SCEVCouldNotCompute>(count) && !SCEVExprContains(count, [](const SCEV* part) {
    const auto* division = dyn_cast<SCEVUDivExpr>(part);
    return division && !isa<SCEVConstant>(division->getRHS());
  });
}

unsigned unroll_count(const BasicBlock& body) {
  unsigned bytes = 0;
  for (const Instruction& instruction : body) {
    if (isa<CallBase>(instruction) && instruction.mayHaveSideEffects()) return 1;
    if (isa<LoadInst>(instruction) && is_slice_access(instruction)) {
      bytes += body.getDataLayout().getTypeStoreSize(instruction.getType());
    }
  }
  if (bytes == 0) return 1;
  const unsigned size = body.sizeWithoutDebug();
  return std::bit_floor(std::min({kMaxCount, kMaxUnrolledInstructions / size, kMaxBytesInFlight / bytes}));
}

void request(Loop& loop, unsigned count) {
  LLVMContext& context = loop.getHeader()->getContext();
  const auto attribute = [&](StringRef name, auto*... operands) {
    return MDNode::get(context, {MDString::get(context, name), operands...});
  };
  MDNode* times =
      attribute("llvm.loop.unroll.count", ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), count)));
  // LLVM would forbid ptxas to unroll the remainder, in which a short loop spends all of its time.
  MDNode* remainder = attribute("llvm.loop.unroll.followup_remainder", attribute("llvm.loop.unroll.runtime.disable"));
  loop.setLoopID(makePostTransformationMetadata(context, loop.getLoopID(), {}, {times, remainder}));
}

}  // namespace

PreservedAnalyses RequestUnrolling::run(Function& function, FunctionAnalysisManager& analyses) {
  for (Loop* loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
    if (loop->getNumBlocks() != 1 || hasUnrollTransformation(loop) != TM_Unspecified ||
        findStringMetadataForLoop(loop, "llvm.loop.unroll.runtime.disable")) {
      continue;
    }
    const unsigned count = unroll_count(*loop->getHeader());
    if (count >= 4 && has_cheap_trip_count(*loop, analyses.getResult<ScalarEvolutionAnalysis>(function))) {
      request(*loop, count);
    }
  }
  return PreservedAnalyses::all();
}

}  // namespace oxide::lowering
