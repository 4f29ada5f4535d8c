#include "ir/flatten.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "ir/operations.hpp"

namespace oxide::ir {
namespace {

using namespace llvm;

constexpr const char* kTrusted = "oxide.trusted";
constexpr const char* kRecursive = "oxide.recursive";

/// A call through a function pointer becomes direct only once locals are in registers, which takes another round.
constexpr unsigned kMaxRounds = 16;
constexpr unsigned kMaxUnwoundSize = 10'000;

Function* inlinable_callee(const CallBase& call) {
  Function* callee = call.getCalledFunction();
  return callee && !callee->isDeclaration() && !is_primitive(*callee) && !call.getMetadata(kRecursive) ? callee
                                                                                                       : nullptr;
}

/// InlineFunction does not say what it copied, so the copies come from a callee that is itself marked.
Function* trusted_copy(Function& callee) {
  ValueToValueMapTy map;
  Function* copy = CloneFunction(&callee, map);
  for (Instruction& instruction : instructions(*copy)) mark_trusted(instruction);
  return copy;
}

/// Whether a barrier or a warp operation may lie behind a call, which no `unsafe` region can vouch for.
bool may_wait(const Function& callee) {
  SmallSetVector<const Function*, 8> reached;
  reached.insert(&callee);
  for (size_t i = 0; i < reached.size(); ++i) {
    for (const Instruction& instruction : instructions(*reached[i])) {
      const auto* call = dyn_cast<CallBase>(&instruction);
      if (!call) continue;
      if (!call->getCalledFunction() || is_collective(classify(*call).op)) return true;
      reached.insert(call->getCalledFunction());
    }
  }
  return false;
}

class Inliner {
 public:
  explicit Inliner(Function& kernel) : kernel_(kernel), size_(kernel.getInstructionCount()) {
    for (Instruction& instruction : instructions(kernel)) {
      if (auto* call = dyn_cast<CallBase>(&instruction); call && inlinable_callee(*call)) work_.push_back({call, 0});
    }
  }

  bool has_work() const { return !work_.empty(); }

  std::optional<FlattenFailure> run(bool may_unwind) {
    // Last call first: inlining splits the block, and then moves only a short tail.
    while (!work_.empty()) {
      const auto [call, frame] = work_.pop_back_val();
      Function* callee = inlinable_callee(*call);
      if (!callee) continue;
      const auto failure = [where = call->getDebugLoc().get(), callee](const Twine& reason) {
        return FlattenFailure{where, (Twine("the call to '") + demangle(callee->getName()) + "' " + reason).str()};
      };
      if (is_active(callee, frame)) {
        // Constant arguments may end the recursion, once they have been folded.
        if (may_unwind && size_ < kMaxUnwoundSize) continue;
        if (!is_trusted(*call) || may_wait(*callee)) return failure("is recursive");
        call->setMetadata(kRecursive, MDNode::get(call->getContext(), {}));
        continue;
      }
      size_ += callee->getInstructionCount();
      if (size_ > kMaxInstructions) {
        return failure("takes the kernel past " + Twine(kMaxInstructions) + " instructions");
      }
      InlineFunctionInfo inlined;
      if (!inline_call(*call, *callee, inlined)) return failure("cannot be inlined");
      frames_.push_back({callee, frame});
      for (CallBase* inner : inlined.InlinedCallSites) work_.push_back({inner, frames_.size() - 1});
    }
    return std::nullopt;
  }

 private:
  struct Frame {
    const Function* function;
    size_t caller;
  };

  bool is_active(const Function* callee, size_t frame) const {
    for (; frame != 0; frame = frames_[frame].caller) {
      if (frames_[frame].function == callee) return true;
    }
    return callee == &kernel_;
  }

  static bool inline_call(CallBase& call, Function& callee, InlineFunctionInfo& inlined) {
    if (callee.isVarArg()) return false;
    Function* copy = is_trusted(call) ? trusted_copy(callee) : nullptr;
    if (copy) call.setCalledFunction(copy);
    const bool done = InlineFunction(call, inlined, false, nullptr, /*InsertLifetime=*/false).isSuccess();
    if (!done) call.setCalledFunction(&callee);
    if (copy) copy->eraseFromParent();
    return done;
  }

  Function& kernel_;
  unsigned size_;
  std::vector<Frame> frames_{{nullptr, 0}};
  SmallVector<std::pair<CallBase*, size_t>> work_;
};

/// Otherwise promotion takes the read of an unset `bool` for a point that is never reached.
void allow_unset_loads(Function& function) {
  for (Instruction& instruction : instructions(function)) instruction.setMetadata(LLVMContext::MD_noundef, nullptr);
}

void promote_scalars(Function& function) {
  const auto promotable = [&] {
    SmallVector<AllocaInst*> found;
    for (Instruction& instruction : function.getEntryBlock()) {
      auto* local = dyn_cast<AllocaInst>(&instruction);
      if (local && isAllocaPromotable(local)) found.push_back(local);
    }
    return found;
  };
  DominatorTree dominators(function);
  for (auto locals = promotable(); !locals.empty(); locals = promotable()) PromoteMemToReg(locals, dominators);
}

}  // namespace

void split_aggregates(Function& function) {
  FunctionAnalysisManager analyses;
  analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return TargetIRAnalysis(); });
  analyses.registerPass([] { return AssumptionAnalysis(); });
  analyses.registerPass([] { return DominatorTreeAnalysis(); });
  SROAPass(SROAOptions::PreserveCFG).run(function, analyses);
}

void fold_constants(Function& function) {
  for (bool changed = true; changed;) {
    changed = false;
    for (BasicBlock& block : function) {
      for (Instruction& instruction : make_early_inc_range(block)) {
        Value* folded = nullptr;
        if (auto* phi = dyn_cast<PHINode>(&instruction)) {
          if (phi->getNumIncomingValues() == 1) folded = phi->getIncomingValue(0);
        } else if (auto* member = dyn_cast<ExtractValueInst>(&instruction)) {
          folded = FindInsertedValue(member->getAggregateOperand(), member->getIndices());
        } else if (Constant* constant = ConstantFoldInstruction(&instruction, function.getDataLayout())) {
          // An access that folds to nothing is out of bounds, and must stay to be reported.
          if (!isa<UndefValue>(constant)) folded = constant;
        }
        if (!folded || folded == &instruction) continue;
        instruction.replaceAllUsesWith(folded);
        if (isInstructionTriviallyDead(&instruction)) instruction.eraseFromParent();
      }
      changed |= ConstantFoldTerminator(&block);
    }
    if (changed) EliminateUnreachableBlocks(function);
  }
}

std::optional<FlattenFailure> flatten(Function& kernel, const FlattenHooks& hooks) {
  for (unsigned round = 0; round < kMaxRounds; ++round) {
    Inliner inliner(kernel);
    if (round > 0 && !inliner.has_work()) return std::nullopt;
    if (auto failure = inliner.run(round + 2 < kMaxRounds)) return failure;
    EliminateUnreachableBlocks(kernel);
    allow_unset_loads(kernel);
    if (hooks.before_promoting_scalars) hooks.before_promoting_scalars(kernel);
    promote_scalars(kernel);
    if (hooks.before_splitting_aggregates) hooks.before_splitting_aggregates(kernel);
    split_aggregates(kernel);
    fold_constants(kernel);
  }
  return FlattenFailure{nullptr, "its calls through function pointers nest without end"};
}

void mark_trusted(Instruction& instruction) {
  instruction.setMetadata(kTrusted, MDNode::get(instruction.getContext(), {}));
}

bool is_trusted(const Instruction& instruction) {
  return instruction.hasMetadataOtherThanDebugLoc() && instruction.getMetadata(kTrusted) != nullptr;
}

}  // namespace oxide::ir
