#include "lowering/check.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace oxide::lowering {

using namespace llvm;

namespace {

constexpr StringLiteral kCheckFunction = "__oxide_check";

FunctionCallee declare_check(Module& module, IRBuilder<>& builder) {
  AttrBuilder attributes(module.getContext());
  attributes.addAttribute(Attribute::NoUnwind).addAttribute(Attribute::NoMerge).addAttribute(Attribute::NoCallback);
  attributes.addAttribute(Attribute::NoSync).addAttribute(Attribute::NoFree);
  attributes.addMemoryAttr(MemoryEffects::inaccessibleMemOnly());
  Type* word = builder.getInt32Ty();
  return module.getOrInsertFunction(
      kCheckFunction, AttributeList::get(module.getContext(), AttributeList::FunctionIndex, attributes),
      builder.getVoidTy(), builder.getInt1Ty(), builder.getInt64Ty(), builder.getInt64Ty(), word, word, word);
}

}  // namespace

void Check::insert(Instruction& before, Value* condition, Value* index, Value* length, const Origin& origin) {
  IRBuilder<> builder(&before);
  builder.CreateCall(declare_check(*before.getModule(), builder),
                     {condition, index, length, builder.getInt32(origin.kind), builder.getInt32(origin.line),
                      builder.getInt32(origin.site)});
}

bool Check::is_one(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  const Function* callee = call ? call->getCalledFunction() : nullptr;
  return callee && callee->getName() == kCheckFunction;
}

std::optional<Check> Check::match(Instruction& instruction) {
  return is_one(instruction) ? std::optional(Check(cast<CallInst>(instruction))) : std::nullopt;
}

std::uint32_t Check::site() const { return cast<ConstantInt>((*this)[kSite])->getZExtValue(); }

void Check::stop_counting() const {
  call_->setArgOperand(kSite, ConstantInt::get((*this)[kSite]->getType(), kUncounted));
}

std::vector<Check> checks_in(ArrayRef<BasicBlock*> blocks) {
  std::vector<Check> checks;
  for (BasicBlock* block : blocks) {
    for (Instruction& instruction : *block) {
      if (const auto check = Check::match(instruction)) checks.push_back(*check);
    }
  }
  return checks;
}

std::vector<Check> checks_in(Function& function) { return checks_in(to_vector(make_pointer_range(function))); }

bool erase_passed_checks(Function& function) {
  bool erased = false;
  for (const Check& check : checks_in(function)) {
    if (check[Check::kCondition] != ConstantInt::getTrue(function.getContext())) continue;
    check.erase();
    erased = true;
  }
  return erased;
}

}  // namespace oxide::lowering
