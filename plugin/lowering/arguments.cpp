#include "lowering/arguments.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>

#include "manifest/model.hpp"

namespace oxide::lowering {

using namespace llvm;

namespace {

constexpr StringLiteral kRegionMetadata = "oxide.region";

/// No address space is larger.
constexpr std::uint64_t kLengthLimit = std::uint64_t{1} << 57;

bool holds(const manifest::Param& param, std::uint32_t offset) {
  return param.offset <= offset && offset < param.offset + param.size;
}

bool is_accessed_only_at_constant_offsets(const Value& pointer) {
  return all_of(pointer.users(), [&](const User* user) {
    if (const auto* element = dyn_cast<GetElementPtrInst>(user)) {
      return element->hasAllConstantIndices() && is_accessed_only_at_constant_offsets(*element);
    }
    if (const auto* store = dyn_cast<StoreInst>(user)) return store->getValueOperand() != &pointer;
    return isa<LoadInst, MemTransferInst>(user);
  });
}

Value* field(IRBuilderBase& builder, Value* object, std::uint32_t offset) {
  return builder.CreateConstInBoundsGEP1_32(builder.getInt8Ty(), object, offset);
}

void expose(Argument& argument, const manifest::Param& param, const manifest::Kernel& kernel) {
  BasicBlock& entry = argument.getParent()->getEntryBlock();
  LLVMContext& context = entry.getContext();
  IRBuilder<> builder(&entry, entry.begin());
  AllocaInst* copy = builder.CreateAlloca(argument.getParamByValType());
  copy->setAlignment(argument.getParamAlign().valueOrOne());
  argument.replaceAllUsesWith(copy);
  builder.SetInsertPoint(entry.getFirstNonPHIOrDbgOrAlloca());
  builder.CreateMemCpy(copy, copy->getAlign(), &argument, copy->getAlign(), param.size);

  for (const auto& [number, region] : enumerate(kernel.regions)) {
    if (!region.length_offset || !holds(param, region.offset)) continue;
    MDNode* label = MDNode::get(context, {ConstantAsMetadata::get(builder.getInt64(number)),
                                          ConstantAsMetadata::get(builder.getInt64(region.element_size))});

    const std::uint32_t pointer_at = region.offset - param.offset;
    LoadInst* pointer = builder.CreateLoad(builder.getPtrTy(), field(builder, &argument, pointer_at));
    pointer->setMetadata(kRegionMetadata, label);
    builder.CreateStore(pointer, field(builder, copy, pointer_at));

    const std::uint32_t length_at = *region.length_offset - param.offset;
    LoadInst* length = builder.CreateLoad(builder.getInt64Ty(), field(builder, &argument, length_at));
    length->setMetadata(kRegionMetadata, label);
    length->setMetadata(LLVMContext::MD_range, MDBuilder(context).createRange(APInt(64, 0), APInt(64, kLengthLimit)));
    length->setMetadata(LLVMContext::MD_noundef, MDNode::get(context, {}));
    builder.CreateStore(length, field(builder, copy, length_at));
  }
}

}  // namespace

Value* load_scalar(IRBuilderBase& builder, Function& function, const manifest::Kernel& kernel,
                   const manifest::Scalar& scalar) {
  for (const auto& [argument, param] : zip(function.args(), kernel.params)) {
    if (!holds(param, scalar.offset)) continue;
    if (argument.getType()->isIntegerTy()) return &argument;
    if (!argument.hasByValAttr()) return nullptr;
    return builder.CreateAlignedLoad(builder.getIntNTy(8 * scalar.size),
                                     field(builder, &argument, scalar.offset - param.offset),
                                     commonAlignment(Align(param.alignment), scalar.offset - param.offset));
  }
  return nullptr;
}

void expose_arguments(Function& function, const manifest::Kernel& kernel) {
  for (const auto& [argument, param] : zip(function.args(), kernel.params)) {
    if (argument.hasByValAttr() && is_accessed_only_at_constant_offsets(argument)) expose(argument, param, kernel);
  }
}

std::optional<RegionLabel> region_of(const Value& field) {
  const auto* load = dyn_cast<LoadInst>(&field);
  const MDNode* node = load ? load->getMetadata(kRegionMetadata) : nullptr;
  if (!node) return std::nullopt;
  const auto part = [&](unsigned number) {
    return mdconst::extract<ConstantInt>(node->getOperand(number))->getZExtValue();
  };
  return RegionLabel{part(0), part(1)};
}

}  // namespace oxide::lowering
