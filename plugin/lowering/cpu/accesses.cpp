#include "lowering/cpu/accesses.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace oxide::lowering::cpu {

using namespace llvm;
using abi::Mode;
using abi::Request;

namespace {

constexpr Align kWidestAccess = Align::Constant<16>();

Value* address_of(Instruction& access) { return access.getOperand(isa<StoreInst>(access) ? 1 : 0); }

bool is_counter(Value* value, const Loop& loop) {
  using namespace PatternMatch;
  if (auto* cast = dyn_cast<CastInst>(value)) return is_counter(cast->getOperand(0), loop);
  auto* phi = dyn_cast<PHINode>(value);
  return phi && phi->getParent() == loop.getHeader() && any_of(phi->incoming_values(), [&](Value* next) {
           return match(next, m_c_Add(m_Specific(phi), m_Value())) || match(next, m_Sub(m_Specific(phi), m_Value()));
         });
}

/// Whether the loop, and each around it, leaves on a test of a counter.
bool is_counted(const Loop* loop) {
  if (!loop) return true;
  SmallVector<BasicBlock*> exits;
  loop->getExitingBlocks(exits);
  return is_counted(loop->getParentLoop()) && any_of(exits, [&](BasicBlock* exit) {
           auto* branch = dyn_cast<BranchInst>(exit->getTerminator());
           auto* test = branch ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
           return test && any_of(test->operands(), [&](Value* operand) { return is_counter(operand, *loop); });
         });
}

abi::Site atomic_site(Request request, Mode mode, const Instruction& instruction, AtomicOrdering ordering) {
  const StringRef name = instruction.getContext().getSyncScopeName(*getAtomicSyncScopeID(&instruction)).value_or("");
  const abi::Scope scope = name == "block" || name == "singlethread" ? abi::Scope::Block
                           : name == "cluster"                       ? abi::Scope::Cluster
                                                                     : abi::Scope::Device;
  return {request, mode, scope,
          (isAcquireOrStronger(ordering) ? abi::kAcquire : abi::kRelaxed) |
              (isReleaseOrStronger(ordering) ? abi::kRelease : abi::kRelaxed)};
}

/// 0 if it is not known.
std::uint64_t object_size(const Value* object, const DataLayout& layout) {
  if (const auto* local = dyn_cast<AllocaInst>(object))
    return local->getAllocationSize(layout).value_or(TypeSize::getZero());
  const auto* variable = dyn_cast<GlobalVariable>(object);
  return variable ? layout.getTypeAllocSize(variable->getValueType()) : 0;
}

void report_access(Builder& builder, const abi::Site& site, Value* address, Value* bytes, Align alignment) {
  const DataLayout& layout = builder.frame().function->getDataLayout();
  APInt offset(64, 0);
  const Value* root = address->stripAndAccumulateConstantOffsets(layout, offset, true);
  if (const auto* count = dyn_cast<ConstantInt>(bytes); count && isa<AllocaInst>(root) && offset.isNonNegative() &&
                                                        (offset + count->getZExtValue()).ule(object_size(root, layout)))
    return;

  // A pointer that a loop moves may stand outside its object for a while.
  Value* base = getUnderlyingObject(address, 0);
  if (!isa<AllocaInst, GlobalVariable, LoadInst>(base)) base = ConstantPointerNull::get(builder.getPtrTy());
  builder.request(site, {address, bytes, builder.getInt64(std::min(alignment, kWidestAccess).value()), base,
                         builder.getInt64(object_size(base, layout))});
}

void instrument(Frame& frame, Instruction& access, Mode mode, Type* type, Align alignment, AtomicOrdering ordering) {
  Builder builder(frame, access);
  const std::uint64_t bytes = access.getDataLayout().getTypeStoreSize(type);
  const auto site = [&](Request request) {
    return access.isAtomic() ? atomic_site(request, mode, access, ordering) : abi::Site{request, mode};
  };
  report_access(builder, site(Request::Access), address_of(access), builder.getInt64(bytes),
                commonAlignment(alignment, bytes));
  if (!access.isAtomic()) return;
  builder.SetInsertPoint(access.getNextNode());
  builder.SetCurrentDebugLocation(access.getDebugLoc());
  Value* wrote =
      isa<AtomicCmpXchgInst>(access) ? builder.CreateExtractValue(&access, 1) : builder.getInt1(mode != Mode::Read);
  builder.request(site(Request::Synchronize), {address_of(access), wrote});
}

void instrument(Frame& frame, Instruction& access) {
  if (auto* load = dyn_cast<LoadInst>(&access)) {
    instrument(frame, access, Mode::Read, load->getType(), load->getAlign(), load->getOrdering());
  } else if (auto* store = dyn_cast<StoreInst>(&access)) {
    instrument(frame, access, Mode::Write, store->getValueOperand()->getType(), store->getAlign(),
               store->getOrdering());
  } else if (auto* update = dyn_cast<AtomicRMWInst>(&access)) {
    instrument(frame, access, Mode::Update, update->getType(), update->getAlign(), update->getOrdering());
  } else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&access)) {
    instrument(frame, access, Mode::Update, exchange->getNewValOperand()->getType(), exchange->getAlign(),
               exchange->getMergedOrdering());
  } else {
    Builder builder(frame, access);
    auto& bulk = cast<MemIntrinsic>(access);
    if (auto* copy = dyn_cast<MemTransferInst>(&bulk))
      report_access(builder, {Request::Access, Mode::Copy}, copy->getRawSource(), bulk.getLength(),
                    copy->getSourceAlign().valueOrOne());
    report_access(builder, {Request::Access, Mode::Write}, bulk.getRawDest(), bulk.getLength(),
                  bulk.getDestAlign().valueOrOne());
  }
}

}  // namespace

void yield_in_spin_loops(Frame& frame) {
  std::vector<Instruction*> reads = accesses_in(*frame.function);
  erase_if(reads,
           [](Instruction* access) { return access->use_empty() || !(access->isAtomic() || access->isVolatile()); });
  if (reads.empty()) return;

  const DominatorTree dominators(*frame.function);
  const LoopInfo loops(dominators);
  for (Instruction* read : reads) {
    const Loop* loop = loops.getLoopFor(read->getParent());
    if (!loop && frame.is_kernel) continue;
    Builder builder(frame, *read->getNextNode());
    builder.SetCurrentDebugLocation(read->getDebugLoc());
    Value* value = isa<AtomicCmpXchgInst>(read) ? builder.CreateExtractValue(read, 0) : read;
    if (value->getType()->isAggregateType()) value = builder.getInt64(0);
    builder.request({Request::Poll, is_counted(loop) ? Mode::Count : Mode::None}, {address_of(*read), value});
  }
}

void instrument_accesses(Frame& frame, ArrayRef<Instruction*> instructions) {
  for (Instruction* access : instructions) instrument(frame, *access);
  for (FenceInst* fence : all_of_kind<FenceInst>(*frame.function))
    Builder(frame, *fence).request(atomic_site(Request::Fence, Mode::None, *fence, fence->getOrdering()));
}

std::vector<Instruction*> accesses_in(Function& function) {
  std::vector<Instruction*> accesses = all_of_kind<Instruction>(function);
  erase_if(accesses, [](Instruction* instruction) {
    return !isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic>(instruction);
  });
  return accesses;
}

}  // namespace oxide::lowering::cpu
