#include "lowering/cpu/variables.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

#include "lowering/cpu/debug_info.hpp"

namespace oxide::lowering::cpu {

using namespace llvm;

void Layout::add(GlobalVariable& variable) {
  if (offsets.contains(&variable)) return;
  const DataLayout& layout = variable.getDataLayout();
  bytes = alignTo(bytes, variable.getAlign().value_or(layout.getABITypeAlign(variable.getValueType())));
  offsets[&variable] = bytes;
  bytes += layout.getTypeAllocSize(variable.getValueType());
}

Variables::Variables(Module& module) : module_(module) {
  SmallVector<Constant*> moved;
  for (GlobalVariable& variable : module.globals()) {
    variable.setComdat(nullptr);
    const bool is_shared = variable.getAddressSpace() == kSharedSpace;
    if (!is_shared && variable.isDeclaration()) {
      // CUDA's `threadIdx` and its kin are empty objects that nothing defines.
      if (!variable.getName().ends_with("Idx") && !variable.getName().ends_with("Dim") && !variable.use_empty())
        lacks_ = "the undefined variable '" + demangle(variable.getName()) + "'";
      variable.setInitializer(Constant::getNullValue(variable.getValueType()));
    }
    if (!variable.isDeclaration()) variable.setLinkage(GlobalValue::InternalLinkage);
    if (!is_shared && variable.isConstant() && !variable.isExternallyInitialized()) {
      read_only_.push_back(&variable);
      continue;
    }
    if (!is_shared) globals_.add(variable);
    moved_.insert(&variable);
    moved.push_back(&variable);
  }
  convertUsersOfConstantsToInstructions(moved);
  for (Constant* variable : moved) {
    variable->removeDeadConstantUsers();
    if (!all_of(variable->users(), IsaPred<Instruction>))
      lacks_ = "the address of '" + demangle(variable->getName()) + "' in the initialiser of a variable";
  }
}

void Variables::relocate(Frame& frame, Layout& shared, bool debug) const {
  DenseMap<GlobalVariable*, Value*> addresses;
  const auto address_of = [&](GlobalVariable& variable) {
    Builder builder(frame, *frame.start);
    builder.SetCurrentDebugLocation({});
    const auto at = [&](std::size_t base, std::uint64_t offset) {
      return builder.CreateConstGEP1_64(builder.getInt8Ty(), builder.state_pointer(base), offset);
    };
    Value* address = nullptr;
    if (variable.getAddressSpace() != kSharedSpace) {
      address = at(offsetof(abi::ThreadState, globals), globals_.offsets.lookup(&variable));
    } else if (variable.isDeclaration()) {
      address = at(offsetof(abi::ThreadState, dynamic_shared), 0);
    } else {
      shared.add(variable);
      address = at(offsetof(abi::ThreadState, shared), shared.offsets[&variable]);
    }
    if (debug) show_variable(builder, variable, address);
    return builder.CreateAddrSpaceCast(address, variable.getType());
  };

  for (Instruction* instruction : all_of_kind<Instruction>(*frame.function)) {
    for (Use& operand : instruction->operands()) {
      auto* variable = dyn_cast<GlobalVariable>(operand);
      if (!moved_.contains(variable)) continue;
      if (!addresses.contains(variable)) addresses[variable] = address_of(*variable);
      operand = addresses[variable];
    }
  }
}

Constant* Variables::initial_globals() const {
  std::vector<Constant*> parts;
  std::uint64_t end = 0;
  for (const auto& [variable, offset] : globals_.offsets) {
    parts.push_back(Constant::getNullValue(ArrayType::get(Type::getInt8Ty(module_.getContext()), offset - end)));
    parts.push_back(variable->getInitializer());
    end = offset + module_.getDataLayout().getTypeAllocSize(variable->getValueType());
  }
  return ConstantStruct::getAnon(module_.getContext(), parts, true);
}

void Variables::erase() {
  for (GlobalVariable* variable : moved_) {
    variable->replaceAllUsesWith(Constant::getNullValue(variable->getType()));
    variable->eraseFromParent();
  }
}

void lower_shared_addresses(Frame& frame, ArrayRef<CastInst*> casts) {
  for (CastInst* cast : casts) {
    Builder builder(frame, *cast);
    Type* shared = builder.getPtrTy(kSharedSpace);
    Value* source = cast->getOperand(0);
    const bool to_integer = isa<PtrToIntInst>(cast) && source->getType() == shared;
    if (!to_integer && !(isa<IntToPtrInst>(cast) && cast->getType() == shared)) continue;
    Value* base = builder.reinterpret(builder.state_pointer(offsetof(abi::ThreadState, shared)), builder.getInt64Ty());
    Value* bits = builder.reinterpret(source, builder.getInt64Ty());
    replace(*cast, builder.reinterpret(to_integer ? builder.CreateSub(bits, base) : builder.CreateAdd(bits, base),
                                       cast->getType()));
  }
}

}  // namespace oxide::lowering::cpu
