#include "lowering/check_removal.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <deque>

#include "ir/operations.hpp"
#include "lowering/check.hpp"
#include "lowering/early_loads.hpp"
#include "lowering/loop_copy.hpp"
#include "lowering/ranges/ranges.hpp"
#include "lowering/wrapping.hpp"

namespace oxide::lowering {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

/// A check that runs no more often than this is cheaper than the test, once it is unrolled and merged.
constexpr std::int64_t kFewTrips = 8;
/// For each function. Past them, loops keep their checks.
constexpr std::size_t kMaxCopiedInstructions = 8'000;
constexpr unsigned kMaxAttempts = 64;

bool is_arithmetic(const Instruction& instruction) {
  return isa<BinaryOperator, CastInst, ICmpInst, SelectInst, MinMaxIntrinsic>(instruction);
}

/// Whether threads that run this together must all be in the same copy of it.
bool needs_other_threads(Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  if (!call || !call->isConvergent()) return false;
  const ir::Op op = ir::classify(*call).op;
  return op != ir::Op::Pure && op != ir::Op::Arbitrary && op != ir::Op::Fence;
}

/// Values that are the same in all threads of a block, from its start to its end.
class BlockConstants {
 public:
  explicit BlockConstants(const Function& function) {
    const bool is_kernel = function.getCallingConv() == CallingConv::PTX_Kernel;
    if (is_kernel) values_.insert_range(make_pointer_range(function.args()));
    // A definition that is laid out after its use is merely missed.
    for (const BasicBlock& block : function) {
      for (const Instruction& instruction : block) {
        if (is_constant(instruction)) values_.insert(&instruction);
      }
    }
  }

  bool contains(const Value* value) const { return isa<ConstantInt, Function>(value) || values_.contains(value); }

 private:
  bool is_constant(const Instruction& instruction) const {
    if (is_arithmetic(instruction)) {
      return all_of(instruction.operand_values(), [&](const Value* operand) { return contains(operand); });
    }
    if (const auto* call = dyn_cast<CallInst>(&instruction)) {
      using enum ir::Op;
      return is_contained({BlockIndex, BlockSize, GridSize, DynamicSharedBytes}, ir::classify(*call).op);
    }
    if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
      const auto* argument = dyn_cast<Argument>(load->getPointerOperand()->stripInBoundsConstantOffsets());
      return argument && contains(argument) && argument->hasByValAttr() && is_only_read(*argument);
    }
    return false;
  }

  static bool is_only_read(const Value& pointer) {
    return all_of(pointer.users(), [](const User* user) {
      return isa<LoadInst>(user) || (isa<GetElementPtrInst>(user) && is_only_read(*user));
    });
  }

  SmallPtrSet<const Value*, 32> values_;
};

/// The function's control flow as it is now.
struct Analyses {
  explicit Analyses(Function& function) : dominators(function), loops(dominators) {}

  DominatorTree dominators;
  LoopInfo loops;
};

Value* always_passes(const Check& check, Ranges& ranges) {
  return ranges.always_holds(check[Check::kCondition], *check.call().getParent());
}

void erase_proved_checks(Function& function) {
  const Analyses analyses(function);
  Guards guards(analyses.dominators);
  IntervalBuilder builder(function.getEntryBlock().back());
  Ranges ranges(analyses.loops, guards, builder);
  SmallVector<Value*> proved;
  for (const Check& check : checks_in(function)) {
    if (!match(always_passes(check, ranges), m_One())) continue;
    proved.push_back(check[Check::kCondition]);
    allow_early_load(check);
    check.erase();
  }
  wrap_sources(proved);
}

class Versioner {
 public:
  explicit Versioner(Function& function) : function_(function) {}

  void run() {
    for (const Loop* loop : Analyses(function_).loops) pending_.push_front({loop->getHeader(), false});
    for (unsigned attempt = 0; attempt < kMaxAttempts && !pending_.empty(); ++attempt) {
      const Candidate candidate = pending_.front();
      pending_.pop_front();
      visit(candidate);
    }
  }

 private:
  struct Candidate {
    BasicBlock* header;
    /// In a checked copy only the innermost loops get a test of their own, which keeps the code's growth linear.
    bool in_checked_copy;
  };

  void visit(const Candidate& candidate) {
    Analyses analyses(function_);
    Loop& loop = *analyses.loops.getLoopFor(candidate.header);
    if (checks_in(loop.getBlocks()).empty()) return;
    // The two copies of an outer loop share its exits.
    formDedicatedExitBlocks(&loop, &analyses.dominators, &analyses.loops, nullptr, false);
    for (const Loop* inner : loop) pending_.push_back({inner->getHeader(), candidate.in_checked_copy});

    std::size_t size = 0;
    for (const BasicBlock* block : loop.blocks()) size += block->size();
    if (!loop.isLoopSimplifyForm() || !loop.isSafeToClone() || copied_ + size > kMaxCopiedInstructions) return;

    hoist_invariants(loop);
    std::vector<Check> covered;
    const Loop* checked = version(loop, analyses, covered);
    if (!checked) return;
    copied_ += size;
    for (const Check& check : covered) {
      allow_early_load(check);
      check.erase();
    }
    if (candidate.in_checked_copy) return;
    for (const Loop* inner : checked->getLoopsInPreorder()) {
      if (inner != checked && inner->isInnermost()) pending_.push_back({inner->getHeader(), true});
    }
  }

  /// Arithmetic that is done before the loop is simply read by the test.
  static void hoist_invariants(const Loop& loop) {
    for (BasicBlock* block : loop.blocks()) {
      for (Instruction& instruction : make_early_inc_range(*block)) {
        if (is_arithmetic(instruction) && loop.hasLoopInvariantOperands(&instruction) &&
            isSafeToSpeculativelyExecute(&instruction)) {
          instruction.moveBefore(loop.getLoopPreheader()->getTerminator()->getIterator());
        }
      }
    }
  }

  Ranges::IsKnown known_before(const Loop& loop, const DominatorTree& dominators) const {
    const auto is_ready = [&dominators, place = loop.getLoopPreheader()->getTerminator()](Value* value) {
      return dominators.dominates(value, place);
    };
    if (none_of(loop.blocks(), [](BasicBlock* block) { return any_of(*block, needs_other_threads); })) return is_ready;
    return [is_ready, constants = BlockConstants(function_)](Value* value) {
      return constants.contains(value) && is_ready(value);
    };
  }

  static bool runs_often(const Check& check, const Loop& nest, const LoopInfo& loops, Ranges& constant_ranges) {
    std::int64_t runs = 1;
    for (const Loop* loop = loops.getLoopFor(check.call().getParent()); nest.contains(loop);
         loop = loop->getParentLoop()) {
      const Limit trips = constant_ranges.trips(*loop);
      if (!trips.is_known() || trips.max > kFewTrips / runs) return true;
      runs *= trips.max;
    }
    return false;
  }

  /// Returns the checked copy, if a test is worth making. `covered` gets the checks that the test stands for.
  const Loop* version(Loop& loop, Analyses& analyses, std::vector<Check>& covered) const {
    Guards guards(analyses.dominators);
    IntervalBuilder builder(*loop.getLoopPreheader()->getTerminator());
    const Ranges::IsKnown is_known = known_before(loop, analyses.dominators);
    Ranges constant(analyses.loops, guards, builder);
    Ranges rough(analyses.loops, guards, builder, is_known, Ranges::Precision::Rough);
    Ranges tight(analyses.loops, guards, builder, is_known, Ranges::Precision::Tight);

    covered = checks_in(loop.getBlocks());
    std::erase_if(covered, [&](const Check& check) { return match(always_passes(check, tight), m_Zero()); });
    if (none_of(covered, [&](const Check& check) { return runs_often(check, loop, analyses.loops, constant); }))
      return nullptr;

    SmallVector<Value*, 2> tests;
    for (Ranges* ranges : {&rough, &tight}) {
      Value* test =
          builder.all(map_to_vector(covered, [&](const Check& check) { return always_passes(check, *ranges); }));
      if (!is_contained(tests, test)) tests.push_back(test);
      wrap_users(ranges->opaque_values());
    }
    wrap_sources(tests);
    const Loop* checked = copy_loop(loop, tests, analyses.dominators, analyses.loops);
    for (const Check& check : checks_in(checked->getBlocks())) check.stop_counting();
    return checked;
  }

  Function& function_;
  std::deque<Candidate> pending_;
  std::size_t copied_ = 0;
};

}  // namespace

void remove_checks(Function& function) {
  if (checks_in(function).empty()) return;
  Analyses analyses(function);
  for (Loop* loop : to_vector(analyses.loops)) {
    simplifyLoop(loop, &analyses.dominators, &analyses.loops, nullptr, nullptr, nullptr, false);
  }
  erase_proved_checks(function);
  Versioner(function).run();
  wrap_sources(map_to_vector(checks_in(function), [](const Check& check) { return check[Check::kCondition]; }));
}

}  // namespace oxide::lowering
