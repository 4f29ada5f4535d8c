#include "lowering/cpu/libm.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>

namespace oxide::lowering::cpu {

using namespace llvm;

namespace {

constexpr StringLiteral kLibmFunctions[] = {
    "acos",   "acosh", "asin", "asinh",     "atan",      "atan2",  "atanh",     "cbrt",  "ceil",   "copysign", "cos",
    "cosh",   "erf",   "erfc", "exp",       "exp10",     "exp2",   "expm1",     "fabs",  "fdim",   "floor",    "fma",
    "fmax",   "fmin",  "fmod", "hypot",     "j0",        "j1",     "jn",        "ldexp", "lgamma", "log",      "log10",
    "log1p",  "log2",  "logb", "nearbyint", "nextafter", "pow",    "remainder", "rint",  "round",  "scalbn",   "sin",
    "sincos", "sinh",  "sqrt", "tan",       "tanh",      "tgamma", "trunc",     "y0",    "y1",     "yn"};

/// Empty if there is none.
StringRef libm_name(const Function& function) {
  StringRef name = function.getName();
  if (!name.consume_front("__nv_")) return {};
  name.consume_front("fast_");
  const bool known =
      is_contained(kLibmFunctions, name) || (name.ends_with("f") && is_contained(kLibmFunctions, name.drop_back()));
  return known ? name : StringRef();
}

void answer_reflection(Function& reflect) {
  constexpr unsigned kArchitecture = 900;
  for (User* user : make_early_inc_range(reflect.users())) {
    auto* call = dyn_cast<CallInst>(user);
    if (!call || call->arg_size() != 1) continue;
    StringRef question;
    getConstantStringInfo(call->getArgOperand(0), question);
    replace(*call, ConstantInt::get(call->getType(), question == "__CUDA_ARCH" ? kArchitecture : 0));
  }
}

}  // namespace

void prepare_libdevice(Module& module) {
  for (Function& function : module) {
    if (!libm_name(function).empty()) function.deleteBody();
    if (function.getName() == "__nvvm_reflect" || function.getName() == "llvm.nvvm.reflect")
      answer_reflection(function);
  }
}

Value* call_libm(Builder& builder, CallInst& call) {
  const StringRef name = libm_name(*call.getCalledFunction());
  if (name.empty()) return nullptr;
  CallInst* replacement = builder.CreateCall(call.getModule()->getOrInsertFunction(name, call.getFunctionType()),
                                             SmallVector<Value*>(call.args()));
  if (!call.getType()->isVoidTy()) replacement->setDoesNotAccessMemory();
  replacement->addFnAttr(Attribute::WillReturn);
  replacement->setDoesNotThrow();
  return replacement;
}

}  // namespace oxide::lowering::cpu
