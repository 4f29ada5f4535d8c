#include "prover/prepare/probes.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "ir/builder.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;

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

}  // namespace

void probe_arrays(Function& function, Dialect dialect) {
  for (Instruction& instruction : instructions(function)) {
    if (auto* element = dyn_cast<GetElementPtrInst>(&instruction)) probe_subscript(*element, dialect);
    if (isa<LoadInst, StoreInst>(instruction)) pin_if_outside(instruction);
    if (isa<InsertElementInst, ExtractElementInst>(instruction)) probe_lane(instruction);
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

}  // namespace oxide::prover
