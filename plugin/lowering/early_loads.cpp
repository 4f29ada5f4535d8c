#include "lowering/early_loads.hpp"

#include <llvm/IR/DataLayout.h>

#include "lowering/arguments.hpp"

namespace oxide::lowering {

using namespace llvm;

namespace {

constexpr StringLiteral kInBoundsMetadata = "oxide.in_bounds";

}  // namespace

void allow_early_load(const Check& check) {
  const auto region = region_of(*check[Check::kLength]);
  if (!region) return;
  const DataLayout& layout = check.call().getDataLayout();
  for (Instruction& instruction : make_range(check.call().getIterator(), check.call().getParent()->end())) {
    const auto* load = dyn_cast<LoadInst>(&instruction);
    const auto* element = load ? dyn_cast<GetElementPtrInst>(load->getPointerOperand()) : nullptr;
    if (!element || element->getNumIndices() != 1 || element->getOperand(1) != check[Check::kIndex]) continue;
    const auto base = region_of(*element->getPointerOperand());
    if (base && base->number == region->number &&
        layout.getTypeAllocSize(element->getSourceElementType()) == region->element_size &&
        layout.getTypeStoreSize(load->getType()) <= region->element_size) {
      instruction.setMetadata(kInBoundsMetadata, MDNode::get(instruction.getContext(), {}));
      return;
    }
  }
}

bool may_load_early(const Instruction& instruction) {
  return instruction.hasMetadata(LLVMContext::MD_invariant_load) && instruction.hasMetadata(kInBoundsMetadata);
}

}  // namespace oxide::lowering
