#include "lowering/unrolling.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <bit>

#include "lowering/alias_facts.hpp"
#include "lowering/check.hpp"

namespace oxide::lowering {

using namespace llvm;

namespace {

constexpr unsigned kMaxCount = 16;
constexpr unsigned kMaxUnrolledInstructions = 256;
/// Each load in flight takes registers, and a thread's registers are taken from its neighbours.
constexpr unsigned kMaxBytesInFlight = 128;

/// A thread has 255 registers.
constexpr std::uint64_t kMaxRegisterBytes = 1024;
constexpr std::size_t kMaxNestInstructions = 8'000;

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
    const auto* call = dyn_cast<CallBase>(&instruction);
    if (call && !Check::is_one(*call) && (call->mayHaveSideEffects() || call->isConvergent())) return 1;
    if (isa<LoadInst>(instruction) && is_slice_access(instruction)) {
      bytes += body.getDataLayout().getTypeStoreSize(instruction.getType());
    }
  }
  if (bytes == 0) return 1;
  const unsigned size = body.sizeWithoutDebug();
  return std::bit_floor(std::min({kMaxCount, kMaxUnrolledInstructions / size, kMaxBytesInFlight / bytes}));
}

template <class... Operands>
MDNode* attribute(const Loop& loop, StringRef name, Operands*... operands) {
  LLVMContext& context = loop.getHeader()->getContext();
  return MDNode::get(context, {MDString::get(context, name), operands...});
}

void add_attributes(Loop& loop, ArrayRef<MDNode*> attributes) {
  loop.setLoopID(makePostTransformationMetadata(loop.getHeader()->getContext(), loop.getLoopID(), {}, attributes));
}

void request(Loop& loop, unsigned count) {
  Constant* times = ConstantInt::get(Type::getInt32Ty(loop.getHeader()->getContext()), count);
  // LLVM would forbid ptxas to unroll the remainder, in which a short loop spends all of its time.
  add_attributes(loop, {attribute(loop, "llvm.loop.unroll.count", ConstantAsMetadata::get(times)),
                        attribute(loop, "llvm.loop.unroll.followup_remainder",
                                  attribute(loop, "llvm.loop.unroll.runtime.disable"))});
}

bool steps_through_local_array(const Loop& loop, ScalarEvolution& evolution) {
  const auto steps = [&](Instruction& instruction) {
    auto* element = dyn_cast<GetElementPtrInst>(&instruction);
    const auto* array = element ? dyn_cast<AllocaInst>(getUnderlyingObject(element)) : nullptr;
    const auto bytes = array ? array->getAllocationSize(array->getDataLayout()) : std::nullopt;
    return bytes && *bytes <= kMaxRegisterBytes && SCEVExprContains(evolution.getSCEV(element), [&](const SCEV* part) {
             const auto* recurrence = dyn_cast<SCEVAddRecExpr>(part);
             return recurrence && recurrence->getLoop() == &loop;
           });
  };
  return any_of(loop.blocks(), [&](BasicBlock* block) { return any_of(*block, steps); });
}

/// Inner loops first. Returns about how many instructions the loop then comes to.
std::size_t unroll_over_local_arrays(Loop& loop, const LoopInfo& loops, ScalarEvolution& evolution) {
  std::size_t size = 0;
  for (const BasicBlock* block : loop.blocks()) size += loops.getLoopFor(block) == &loop ? block->size() : 0;
  for (Loop* inner : loop) size += unroll_over_local_arrays(*inner, loops, evolution);

  const std::size_t trips = evolution.getSmallConstantTripCount(&loop);
  if (trips == 0 || trips * size > kMaxNestInstructions || hasUnrollTransformation(&loop) != TM_Unspecified ||
      !steps_through_local_array(loop, evolution)) {
    return size;
  }
  add_attributes(loop, attribute(loop, "llvm.loop.unroll.full"));
  return trips * size;
}

}  // namespace

PreservedAnalyses UnrollOverLocalArrays::run(Function& function, FunctionAnalysisManager& analyses) {
  if (none_of(function.getEntryBlock(), IsaPred<AllocaInst>)) return PreservedAnalyses::all();
  const LoopInfo& loops = analyses.getResult<LoopAnalysis>(function);
  for (Loop* loop : loops)
    unroll_over_local_arrays(*loop, loops, analyses.getResult<ScalarEvolutionAnalysis>(function));
  return PreservedAnalyses::all();
}

PreservedAnalyses UnrollOverSlices::run(Function& function, FunctionAnalysisManager& analyses) {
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
