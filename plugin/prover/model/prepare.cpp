#include "prover/model/prepare.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "ir/builder.hpp"
#include "ir/operations.hpp"
#include "prover/model/bit_fields.hpp"
#include "prover/model/recurrence.hpp"
#include "prover/model/unroll.hpp"
#include "prover/model/warp_instructions.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;
using ir::Op;

constexpr std::pair<Probe, StringRef> kProbes[] = {
    {Probe::Subscript, "oxide.subscript"}, {Probe::Variable, "oxide.variable"}, {Probe::Pin, "oxide.pin"}};
constexpr const char* kProbeName = "oxide.name";
constexpr const char* kProbed = "oxide.probed";

void insert_probe(ir::Replacer& build, Probe probe, ArrayRef<Value*> operands, StringRef name = "") {
  Module& module = *build.GetInsertBlock()->getModule();
  const StringRef callee = find_if(kProbes, [&](const auto& row) { return row.first == probe; })->second;
  CallInst* call =
      build.CreateCall(module.getOrInsertFunction(callee, FunctionType::get(build.getVoidTy(), true)), operands);
  call->setMetadata(kProbeName, MDNode::get(module.getContext(), MDString::get(module.getContext(), name)));
}

/// Promotion would give a variable that is read before it is set whichever value suits it.
void make_uninitialised_arbitrary(Function& function) {
  const DominatorTree dominators(function);
  for (Instruction& instruction : make_early_inc_range(function.getEntryBlock())) {
    auto* local = dyn_cast<AllocaInst>(&instruction);
    if (!local || !local->getAllocatedType()->isIntOrPtrTy()) continue;
    const auto sets_it_first = [&](const User* store) {
      return isa<StoreInst>(store) && store->getOperand(1) == local && all_of(local->users(), [&](const User* user) {
               return user == store || dominators.dominates(store, cast<Instruction>(user));
             });
    };
    if (none_of(local->users(), IsaPred<LoadInst>) || any_of(local->users(), sets_it_first)) continue;
    IRBuilder<> build(local->getNextNode());
    build.CreateStore(build.CreateFreeze(PoisonValue::get(local->getAllocatedType())), local);
  }
}

bool is_dereferenced(const Value& pointer) {
  return any_of(pointer.users(), [&](const User* user) {
    if (isa<GetElementPtrInst>(user))
      return cast<GetElementPtrInst>(user)->hasAllConstantIndices() && user->getNumOperands() > 2 &&
             is_dereferenced(*user);
    return getLoadStorePointerOperand(user) == &pointer || isa<MemIntrinsic, AtomicRMWInst, AtomicCmpXchgInst>(user);
  });
}

/// An array inside a larger object has bounds of its own, which only its type shows.
void probe_subscript(GetElementPtrInst& element, Dialect dialect) {
  const auto* array = dyn_cast<ArrayType>(element.getSourceElementType());
  if (!array || element.getNumIndices() != 2 || array->getNumElements() == 0 || element.getMetadata(kProbed)) return;
  const Value* base = element.getPointerOperand()->stripPointerCasts();
  const auto* outer = dyn_cast<GEPOperator>(base);
  // Plain CUDA often walks a whole matrix through its first row, or a trailing array past its one element.
  if (dialect == Dialect::PlainCuda &&
      ((outer && !outer->getSourceElementType()->isStructTy()) || array->getNumElements() == 1))
    return;
  const auto* global = dyn_cast<GlobalVariable>(base);
  if (global && global->getValueType() == array) return;
  Value* index = element.getOperand(2);
  const std::uint64_t limit = array->getNumElements() + (is_dereferenced(element) ? 0 : 1);
  if (const auto* constant = dyn_cast<ConstantInt>(index); constant && constant->getValue().ult(limit)) return;
  element.setMetadata(kProbed, MDNode::get(element.getContext(), {}));
  ir::Replacer build(element);
  const Value* named = outer && outer->getSourceElementType()->isStructTy() ? base : getUnderlyingObject(base);
  insert_probe(build, Probe::Subscript, {build.CreateSExt(index, build.getInt64Ty()), build.getInt64(limit)},
               source_name(*named));
}

void probe_lane(Instruction& access) {
  Value* index = access.getOperand(access.getNumOperands() - 1);
  const unsigned lanes = cast<FixedVectorType>(access.getOperand(0)->getType())->getNumElements();
  const auto* constant = dyn_cast<ConstantInt>(index);
  if ((constant && constant->getValue().ult(lanes)) || access.getMetadata(kProbed)) return;
  access.setMetadata(kProbed, MDNode::get(access.getContext(), {}));
  ir::Replacer build(access);
  insert_probe(build, Probe::Subscript, {build.CreateSExtOrTrunc(index, build.getInt64Ty()), build.getInt64(lanes)},
               "the vector");
}

/// Splitting a local into registers would delete an access that lies outside it.
void pin_if_outside(Instruction& access) {
  const DataLayout& layout = access.getDataLayout();
  Value* pointer = getLoadStorePointerOperand(&access);
  APInt offset(layout.getIndexTypeSizeInBits(pointer->getType()), 0);
  auto* local = dyn_cast<AllocaInst>(pointer->stripAndAccumulateConstantOffsets(layout, offset, true));
  const auto size = local ? local->getAllocationSize(layout) : std::nullopt;
  if (!size ||
      (!offset.isNegative() && offset.getZExtValue() + layout.getTypeStoreSize(getLoadStoreType(&access)) <= *size))
    return;
  ir::Replacer build(access);
  insert_probe(build, Probe::Pin, {local});
}

void probe_arrays(Function& function, Dialect dialect) {
  for (Instruction& instruction : instructions(function)) {
    if (auto* element = dyn_cast<GetElementPtrInst>(&instruction)) probe_subscript(*element, dialect);
    if (isa<LoadInst, StoreInst>(instruction)) pin_if_outside(instruction);
    if (isa<InsertElementInst, ExtractElementInst>(instruction)) probe_lane(instruction);
  }
}

/// A load stays even if nothing uses it, since it can still race.
void remove_unused_values(Function& function) {
  for (BasicBlock* block : post_order(&function)) {
    for (Instruction& instruction : make_early_inc_range(reverse(*block))) {
      if (!isa<LoadInst>(instruction) && !instruction.getType()->isVoidTy() && isInstructionTriviallyDead(&instruction))
        instruction.eraseFromParent();
    }
  }
}

bool is_only_read(const Value& pointer) {
  return all_of(pointer.uses(), [](const Use& use) {
    const User* user = use.getUser();
    if (isa<GetElementPtrInst, AddrSpaceCastInst>(user)) return is_only_read(*user);
    if (isa<MemTransferInst>(user)) return use.getOperandNo() == 1;
    const auto* call = dyn_cast<CallBase>(user);
    const Op op = call ? ir::classify(*call).op : Op::Unknown;
    return isa<LoadInst>(user) || op == Op::TmaLoad || op == Op::TmaStore || op == Op::Arbitrary;
  });
}

/// Each thread has its own copy of a parameter that it changes.
void copy_changed_parameters(Function& function) {
  bool copied = false;
  for (Argument& argument : function.args()) {
    if (!argument.hasByValAttr() || is_only_read(argument)) continue;
    IRBuilder<> build(&function.getEntryBlock().front());
    AllocaInst* copy = build.CreateAlloca(argument.getParamByValType(), nullptr, argument.getName() + ".copy");
    copy->setAlignment(std::max(copy->getAlign(), argument.getParamAlign().valueOrOne()));
    argument.replaceAllUsesWith(copy);
    build.CreateMemCpy(copy, copy->getAlign(), &argument, argument.getParamAlign(),
                       *copy->getAllocationSize(function.getDataLayout()));
    copied = true;
  }
  if (copied) ir::split_aggregates(function);
}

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
  read.uses_warps |= (op >= Op::WarpSync && op <= Op::WarpReduce) ||
                     (op == Op::Converged && !cast<Constant>(call.getArgOperand(0))->isNullValue());
  read.uses_clusters |=
      op == Op::ClusterRank || op == Op::ClusterSize || op == Op::ClusterSync || op == Op::MapSharedRank;
}

/// Known extents become constants, which gives more loops a known number of trips.
void read_launch(const Task& task, DimensionsRead& read) {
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
}

/// Clang sets up an array with a pointer that runs to its end. As a count of bytes, that loop is like any other.
void count_pointer_loop(ICmpInst& test) {
  const DataLayout& layout = test.getDataLayout();
  const auto split = [&](Value* pointer) {
    std::int64_t offset = 0;
    Value* base = GetPointerBaseWithConstantOffset(pointer, offset, layout);
    return std::pair(base, offset);
  };
  const auto [walker, lead] = split(test.getOperand(0));
  const auto [array, end] = split(test.getOperand(1));
  auto* phi = dyn_cast<PHINode>(walker);
  if (!phi || phi->getNumIncomingValues() != 2 || array->getType() != phi->getType()) return;
  const unsigned entry = split(phi->getIncomingValue(0)).first == phi ? 1 : 0;
  const auto [first, start] = split(phi->getIncomingValue(entry));
  const auto [stepped, stride] = split(phi->getIncomingValue(1 - entry));
  if (first != array || stepped != phi) return;

  IRBuilder<> build(phi);
  PHINode* offset = build.CreatePHI(build.getInt64Ty(), 2);
  build.SetInsertPoint(phi->getParent()->getFirstNonPHIIt());
  Value* next = build.CreateAdd(offset, build.getInt64(stride));
  offset->addIncoming(build.getInt64(start), phi->getIncomingBlock(entry));
  offset->addIncoming(next, phi->getIncomingBlock(1 - entry));
  phi->replaceAllUsesWith(build.CreatePtrAdd(array, offset));
  phi->eraseFromParent();
  test.setOperand(0, lead == stride ? next : offset);
  test.setOperand(1, build.getInt64(lead == stride ? end : end - lead));
}

void count_pointer_loops(Function& function) {
  SmallVector<ICmpInst*> tests;
  for (Instruction& instruction : instructions(function)) {
    auto* test = dyn_cast<ICmpInst>(&instruction);
    if (test && test->isEquality() && test->getOperand(0)->getType()->isPointerTy()) tests.push_back(test);
  }
  for (ICmpInst* test : tests) count_pointer_loop(*test);
}

/// Clang does not know that a failed `assert` never returns.
void end_blocks_at_traps(Function& function) {
  for (BasicBlock& block : function) {
    const auto trap = find_if(block, [](const Instruction& step) {
      return isa<CallBase>(step) && ir::classify(cast<CallBase>(step)).op == Op::Trap;
    });
    if (trap != block.end()) changeToUnreachable(trap->getNextNode());
  }
  EliminateUnreachableBlocks(function);
}

CallBase* final_wait(BasicBlock& block) {
  auto* call = dyn_cast_or_null<CallBase>(block.getTerminator()->getPrevNode());
  return call && block.getSingleSuccessor() && ir::classify(*call).op == Op::MbarrierWait && !ir::is_trusted(*call)
             ? call
             : nullptr;
}

/// Where both ways of a branch end by waiting on one mbarrier, all the threads wait together after it.
void merge_waits(Function& function) {
  for (BasicBlock& block : make_early_inc_range(function)) MergeBlockIntoPredecessor(&block);
  for (BasicBlock& join : function) {
    if (!join.hasNPredecessors(2)) continue;
    CallBase* first = final_wait(**pred_begin(&join));
    CallBase* second = final_wait(**std::next(pred_begin(&join)));
    if (!first || !second || !isa<Constant>(first->getArgOperand(0)) ||
        first->getArgOperand(0) != second->getArgOperand(0))
      continue;
    PHINode* token = PHINode::Create(first->getArgOperand(1)->getType(), 2, "token", join.begin());
    for (CallBase* wait : {first, second}) token->addIncoming(wait->getArgOperand(1), wait->getParent());
    first->setArgOperand(1, token);
    first->moveBefore(join.getFirstNonPHIIt());
    second->eraseFromParent();
  }
}

void probe_loop_variables(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    for (PHINode& phi : loop->getHeader()->phis()) {
      const std::string name = source_name(phi);
      if (!phi.getType()->isIntegerTy() || name.empty() || name.ends_with('_') ||
          none_of(phi.users(), IsaPred<ICmpInst, CastInst>))
        continue;
      ir::Replacer build(*loop->getHeader()->getFirstNonPHIIt());
      insert_probe(build, Probe::Variable, {&phi}, name);
      SmallVector<BasicBlock*> exits;
      loop->getUniqueExitBlocks(exits);
      for (BasicBlock* exit : exits) {
        ir::Replacer after(*exit->getFirstNonPHIIt());
        insert_probe(after, Probe::Variable, {}, name);
      }
    }
  }
}

void assume_no_division_by_zero(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    if (!instruction.isIntDivRem() || isa<Constant>(instruction.getOperand(1)) || !instruction.getType()->isIntegerTy())
      continue;
    ir::Replacer build(instruction);
    build.CreateAssumption(build.CreateIsNotNull(instruction.getOperand(1)));
  }
}

}  // namespace

Probe probe_of(const CallBase& call) {
  if (!call.getMetadata(kProbeName)) return Probe::None;
  return find_if(kProbes, [&](const auto& row) { return row.second == call.getCalledOperand()->getName(); })->first;
}

std::string probe_name(const CallBase& call) {
  return cast<MDString>(call.getMetadata(kProbeName)->getOperand(0))->getString().str();
}

bool have_same_name(const CallBase& probe, const CallBase& other) {
  return probe.getMetadata(kProbeName) == other.getMetadata(kProbeName);
}

std::string source_name(const Value& value) {
  if (!isa<GlobalValue>(value)) {
    // LLVM numbers a name that is taken, and by then its count has mostly two digits.
    const StringRef name = value.getName().split('.').first;
    const StringRef stem = name.rtrim("0123456789");
    return (name.size() - stem.size() > 1 ? stem : name).str();
  }
  const std::string name = demangle(value.getName());
  return name.substr(name.rfind("::") == std::string::npos ? 0 : name.rfind("::") + 2);
}

std::optional<ir::FlattenFailure> prepare(const Task& task, DimensionsRead& read) {
  Function& function = task.function;
  const auto probe = [&](Function& flat) { probe_arrays(flat, task.dialect); };
  if (auto failure = ir::flatten(function, {make_uninitialised_arbitrary, probe})) return failure;
  ir::normalize(function);
  end_blocks_at_traps(function);
  expand_warp_instructions(function);
  forward_bit_fields(function);
  remove_unused_values(function);
  read_launch(task, read);
  ir::fold_constants(function);
  merge_waits(function);
  probe_loop_variables(function);
  count_pointer_loops(function);
  unroll_short_loops(function);
  remove_unused_values(function);
  copy_changed_parameters(function);
  if (task.dialect == Dialect::PlainCuda) assume_no_division_by_zero(function);

  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  const auto outermost_first = loops.getLoopsInPreorder();
  for (const Loop* loop : reverse(outermost_first)) hoist_addends(*loop);
  return std::nullopt;
}

}  // namespace oxide::prover
