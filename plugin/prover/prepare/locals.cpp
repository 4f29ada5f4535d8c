#include "prover/prepare/locals.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include "ir/flatten.hpp"
#include "ir/operations.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;
using ir::Op;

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

}  // namespace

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

}  // namespace oxide::prover
