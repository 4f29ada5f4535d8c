#include "lowering/alias_facts.hpp"

#include <llvm/ADT/SmallBitVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/NVPTXAddrSpace.h>

#include "lowering/arguments.hpp"
#include "manifest/model.hpp"

namespace oxide::lowering {

using namespace llvm;

namespace {

SmallVector<const Value*, 2> accessed_pointers(const Instruction& instruction) {
  if (instruction.isVolatile() || instruction.isAtomic()) return {};
  if (const Value* pointer = getLoadStorePointerOperand(&instruction)) return {pointer};
  if (const auto* copy = dyn_cast<MemTransferInst>(&instruction)) return {copy->getRawDest(), copy->getRawSource()};
  return {};
}

bool is_on_chip(const Value& object) {
  return isa<AllocaInst>(object) || object.getType()->getPointerAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED;
}

struct Reach {
  SmallBitVector regions;
  bool on_chip = false;
};

/// What a plain access may reach, if all of that is known.
std::optional<Reach> reach_of(const Instruction& instruction, std::size_t region_count) {
  SmallVector<const Value*> objects;
  for (const Value* pointer : accessed_pointers(instruction))
    getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/0);
  if (objects.empty()) return std::nullopt;

  Reach reach{SmallBitVector(region_count)};
  for (const Value* object : objects) {
    if (const auto region = region_of(*object)) {
      reach.regions.set(region->number);
    } else if (is_on_chip(*object)) {
      reach.on_chip = true;
    } else {
      return std::nullopt;
    }
  }
  return reach;
}

}  // namespace

void add_alias_facts(Function& function, const manifest::Kernel& kernel) {
  LLVMContext& context = function.getContext();
  MDBuilder metadata(context);
  MDNode* domain = metadata.createAnonymousAliasScopeDomain(kernel.symbol);
  SmallVector<Metadata*> scopes;
  // Code in `unsafe` may write through any slice.
  SmallBitVector written(kernel.regions.size(), !kernel.unsafe.empty());
  for (const auto& [number, region] : enumerate(kernel.regions)) {
    scopes.push_back(metadata.createAnonymousAliasScope(domain, region.name));
    if (region.access == manifest::Access::Write) written.set(number);
  }

  for (Instruction& instruction : instructions(function)) {
    const auto reach = reach_of(instruction, scopes.size());
    if (!reach) continue;
    SmallVector<Metadata*> own;
    SmallVector<Metadata*> others;
    for (const auto& [number, scope] : enumerate(scopes)) (reach->regions.test(number) ? own : others).push_back(scope);
    // A scope speaks for all that an access reaches, so one that may be on the chip is in none.
    instruction.setMetadata(LLVMContext::MD_alias_scope, reach->on_chip ? nullptr : MDNode::get(context, own));
    instruction.setMetadata(LLVMContext::MD_noalias, MDNode::get(context, others));
    if (isa<LoadInst>(instruction) && !reach->on_chip && !reach->regions.anyCommon(written)) {
      instruction.setMetadata(LLVMContext::MD_invariant_load, MDNode::get(context, {}));
    }
  }
}

bool is_slice_access(const Instruction& instruction) { return instruction.hasMetadata(LLVMContext::MD_alias_scope); }

}  // namespace oxide::lowering
