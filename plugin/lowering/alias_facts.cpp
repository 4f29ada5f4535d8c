#include "lowering/alias_facts.hpp"

#include <llvm/ADT/SmallBitVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>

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

/// The regions that a plain access may reach. None if it may also reach other memory.
SmallBitVector accessed_regions(const Instruction& instruction, std::size_t region_count) {
  SmallBitVector regions(region_count);
  for (const Value* pointer : accessed_pointers(instruction)) {
    SmallVector<const Value*> objects;
    getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/0);
    for (const Value* object : objects) {
      const auto region = region_of(*object);
      if (!region) return {};
      regions.set(*region);
    }
  }
  return regions;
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
    const SmallBitVector regions = accessed_regions(instruction, scopes.size());
    if (regions.none()) continue;
    SmallVector<Metadata*> own;
    SmallVector<Metadata*> others;
    for (const auto& [number, scope] : enumerate(scopes)) (regions.test(number) ? own : others).push_back(scope);
    instruction.setMetadata(LLVMContext::MD_alias_scope, MDNode::get(context, own));
    instruction.setMetadata(LLVMContext::MD_noalias, MDNode::get(context, others));
    if (isa<LoadInst>(instruction) && !regions.anyCommon(written)) {
      instruction.setMetadata(LLVMContext::MD_invariant_load, MDNode::get(context, {}));
    }
  }
}

bool is_slice_access(const Instruction& instruction) { return instruction.hasMetadata(LLVMContext::MD_alias_scope); }

}  // namespace oxide::lowering
