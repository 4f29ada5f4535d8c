#include "prover/model/objects.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/NVPTXAddrSpace.h>

#include "ir/operations.hpp"
#include "prover/prepare/probes.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;
using Kind = Object::Kind;

std::uint64_t element_size_of(Type* type, const DataLayout& layout) {
  for (bool in_array = false;
       type->isArrayTy() || (!in_array && type->isStructTy() && type->getStructNumElements() > 0);) {
    in_array = type->isArrayTy();
    type = type->getContainedType(0);
  }
  return std::max<std::uint64_t>(layout.getTypeAllocSize(type), 1);
}

Object describe_global(const GlobalVariable& global, const DataLayout& layout) {
  Object object{.kind = Kind::Global,
                .name = source_name(global),
                .element_size = element_size_of(global.getValueType(), layout),
                .alignment = global.getPointerAlignment(layout).value(),
                .may_be_written = !global.isConstant() && global.getAddressSpace() != NVPTXAS::ADDRESS_SPACE_CONST};
  const std::uint64_t size = layout.getTypeAllocSize(global.getValueType());
  if (global.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED)
    object.kind = global.isDeclaration() ? Kind::DynamicShared : Kind::Shared;
  if (object.kind != Kind::DynamicShared && (size != 0 || !global.isDeclaration())) object.size = size;
  if (object.name == "dynamic_shared") object.name = "dynamic shared memory";
  return object;
}

}  // namespace

Objects::Objects(const Task& task) : task_(task) {
  objects_.push_back({.name = "memory", .is_written = true});
  objects_.push_back(
      {.kind = Kind::Parameters, .name = "the arguments", .size = 0, .alignment = 64, .may_be_written = false});
  for (const manifest::Param& param : task.kernel.params) objects_[kParameters].size = param.offset + param.size;
  for (const manifest::Region& region : task.kernel.regions) {
    regions_[region.offset] = objects_.size();
    objects_.push_back(
        {.kind = Kind::Region,
         .name = region.name,
         .element_size = std::max(region.element_size, 1U),
         .alignment = region.element_alignment,
         .may_be_written = region.access == manifest::Access::Write || task.dialect == Dialect::PlainCuda,
         .region = &region});
  }
  for (const Instruction& instruction : instructions(task.function)) {
    add(instruction);
    SmallVector<const Value*> operands(instruction.operand_values());
    while (!operands.empty()) {
      const Value* operand = operands.pop_back_val();
      if (isa<GlobalVariable>(operand)) add(*operand);
      if (const auto* expression = dyn_cast<ConstantExpr>(operand))
        append_range(operands, expression->operand_values());
    }
  }
  find_writes();
}

void Objects::add(const Value& value) {
  if (by_value_.contains(&value)) return;
  const DataLayout& layout = task_.function.getDataLayout();
  Object object;
  if (const auto* global = dyn_cast<GlobalVariable>(&value)) {
    object = describe_global(*global, layout);
  } else if (const auto* local = dyn_cast<AllocaInst>(&value); local && local->isStaticAlloca()) {
    object = {Kind::Local, source_name(value), *local->getAllocationSize(layout),
              element_size_of(local->getAllocatedType(), layout), local->getAlign().value()};
    object.is_written = true;
  } else if (const auto* call = dyn_cast<CallBase>(&value);
             call && call->getType()->isPointerTy() && ir::classify(*call).op == ir::Op::Guarded) {
    const auto* bytes = dyn_cast<ConstantInt>(call->getArgOperand(1));
    if (!bytes) return;
    constexpr std::uint64_t kTileAlignment = 1024;
    object = {Kind::Guarded, "the pipeline's tile", bytes->getZExtValue(), 1, kTileAlignment, false, true};
  } else {
    return;
  }
  object.value = &value;
  // Every `extern __shared__` array starts at the same address.
  if (object.kind == Kind::DynamicShared && dynamic_shared_ != kUnknown) {
    by_value_[&value] = dynamic_shared_;
    return;
  }
  if (object.kind == Kind::DynamicShared) dynamic_shared_ = objects_.size();
  by_value_[&value] = objects_.size();
  objects_.push_back(std::move(object));
}

ObjectId Objects::region_at(std::int64_t offset) const {
  const auto region = regions_.find(offset);
  return region == regions_.end() ? kUnknown : region->second;
}

SmallVector<ObjectId> Objects::origins(const Value& pointer) const {
  SmallVector<const Value*> roots;
  getUnderlyingObjects(&pointer, roots, nullptr, 0);
  SmallVector<ObjectId> found;
  for (const Value* root : roots) {
    if (isa<ConstantPointerNull>(root)) continue;
    std::int64_t offset = 0;
    const auto* load = dyn_cast<LoadInst>(root);
    if (load)
      root = GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, task_.function.getDataLayout());
    ObjectId id = load ? kUnknown : of(*root);
    if (const auto* argument = dyn_cast<Argument>(root)) {
      if (argument->hasByValAttr() == (load != nullptr))
        id = region_at(task_.kernel.params[argument->getArgNo()].offset + offset);
      if (argument->hasByValAttr() && !load) id = kParameters;
    }
    if (!is_contained(found, id)) found.push_back(id);
  }
  return found;
}

void Objects::find_writes() {
  bool writes_anywhere = false;
  const auto write = [&](const Value* pointer) {
    for (const ObjectId id : origins(*pointer)) {
      objects_[id].is_written = true;
      writes_anywhere |= id == kUnknown;
    }
  };
  for (const Instruction& instruction : instructions(task_.function)) {
    if (isa<StoreInst>(instruction)) write(instruction.getOperand(1));
    if (isa<AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic>(instruction)) write(instruction.getOperand(0));
    const auto* call = dyn_cast<CallBase>(&instruction);
    if (!call || isa<MemIntrinsic>(call) || probe_of(*call) != Probe::None) continue;
    const ir::Op op = ir::classify(*call).op;
    const bool is_libdevice = call->getCalledOperand()->getName().starts_with("__nv_");
    writes_anywhere |= (op == ir::Op::Unknown && !is_libdevice) || op == ir::Op::TmaStore;
    if (op != ir::Op::Writes && !is_libdevice) continue;
    for (const Value* operand : call->args()) {
      if (operand->getType()->isPointerTy()) write(operand);
    }
  }
  for (Object& object : objects_) {
    object.is_written |= object.is_shared() || (writes_anywhere && object.may_be_written);
  }
}

}  // namespace oxide::prover
