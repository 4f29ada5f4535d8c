#include "lowering/cpu/debug_info.hpp"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>

namespace oxide::lowering::cpu {

using namespace llvm;

namespace {

constexpr StringLiteral kPin = "oxide.pin";

void declare_at(Builder& builder, StringRef name, DIType* type, Value* address) {
  Function& function = *builder.frame().function;
  DISubprogram* scope = function.getSubprogram();
  auto* slot = new AllocaInst(builder.getPtrTy(), 0, name, function.front().begin());
  builder.CreateStore(address, slot);
  DIBuilder debug(*function.getParent());
  debug.insertDeclare(slot, debug.createAutoVariable(scope, name, scope->getFile(), scope->getLine(), type),
                      debug.createExpression(dwarf::DW_OP_deref),
                      DILocation::get(function.getContext(), scope->getLine(), 0, scope), builder.GetInsertPoint());
}

DIType* extents_type(Module& module) {
  constexpr unsigned kBits = 32;
  DIBuilder debug(module);
  DIType* word = debug.createBasicType("unsigned int", kBits, dwarf::DW_ATE_unsigned);
  SmallVector<Metadata*> members;
  for (const char* name : {"x", "y", "z"})
    members.push_back(
        debug.createMemberType(nullptr, name, nullptr, 0, kBits, 0, kBits * members.size(), DINode::FlagZero, word));
  return debug.createStructType(nullptr, "uint3", nullptr, 0, 3 * kBits, 0, DINode::FlagZero, nullptr,
                                debug.getOrCreateArray(members));
}

}  // namespace

void pin_variables(Function& function, const Sites& sites) {
  Module& module = *function.getParent();
  for (AllocaInst* local : all_of_kind<AllocaInst>(function)) {
    const bool is_users = any_of(findDVRDeclares(local), [&](const DbgVariableRecord* record) {
      return !sites.is_library(record->getVariable()->getScope()->getSubprogram());
    });
    if (!is_users) continue;
    IRBuilder<> builder(function.front().getTerminator());
    if (local->isStaticAlloca())
      builder.CreateCall(module.getOrInsertFunction(kPin, builder.getVoidTy(), builder.getPtrTy()), {local});
  }
}

void unpin_variables(Module& module) {
  if (Function* pin = module.getFunction(kPin))
    for (User* call : make_early_inc_range(pin->users())) cast<Instruction>(call)->eraseFromParent();
}

void show_variable(Builder& builder, const GlobalVariable& variable, Value* address) {
  SmallVector<DIGlobalVariableExpression*, 1> descriptions;
  variable.getDebugInfo(descriptions);
  if (descriptions.empty() || !builder.frame().function->getSubprogram()) return;
  const DIGlobalVariable* description = descriptions.front()->getVariable();
  declare_at(builder, description->getName(), description->getType(), address);
}

void show_launch(Frame& frame) {
  using State = abi::ThreadState;
  constexpr std::pair<const char*, std::size_t> kMembers[] = {{"threadIdx", offsetof(State, thread_index)},
                                                              {"blockIdx", offsetof(State, block_index)},
                                                              {"blockDim", offsetof(State, block_size)},
                                                              {"gridDim", offsetof(State, grid_size)}};
  if (!frame.function->getSubprogram()) return;
  Builder builder(frame, *frame.start);
  builder.SetCurrentDebugLocation({});
  DIType* type = extents_type(*frame.function->getParent());
  for (const auto& [name, offset] : kMembers)
    declare_at(builder, name, type, builder.CreateConstGEP1_64(builder.getInt8Ty(), frame.thread, offset));
}

void finish_debug_info(Module& module) {
  for (DICompileUnit* unit : module.debug_compile_units()) {
    SmallVector<Metadata*> constants;
    for (DIGlobalVariableExpression* variable : unit->getGlobalVariables())
      if (variable->getExpression()->isConstant()) constants.push_back(variable);
    unit->replaceGlobalVariables(MDTuple::get(module.getContext(), constants));
  }
  module.setModuleFlag(Module::Max, "Dwarf Version", 4);
}

}  // namespace oxide::lowering::cpu
