#include "lowering/markers.hpp"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "ir/operations.hpp"
#include "lowering/check.hpp"

namespace oxide::lowering {

using namespace llvm;
using manifest::FaultRecord;

namespace {

/// Deeper than any call chain of the library's: it only stops a recursion.
constexpr unsigned kMaxDepth = 32;

/// Whether the mangled name puts the function, or the function around a lambda, in namespace `oxide`.
bool is_in_library(const Function& function) {
  StringRef name = function.getName();
  return name.consume_front("_Z") && name.ltrim("ZNVKRO").starts_with("5oxide");
}

std::vector<CallBase*> calls_in(Function& function) {
  std::vector<CallBase*> calls;
  for (Instruction& instruction : instructions(function)) {
    if (auto* call = dyn_cast<CallBase>(&instruction)) calls.push_back(call);
  }
  return calls;
}

void inline_library(const Function& caller, ArrayRef<CallBase*> calls, unsigned depth = 0) {
  for (CallBase* call : calls) {
    const Function* callee = call->getCalledFunction();
    if (!callee || callee == &caller || callee->isDeclaration() || !is_in_library(*callee)) continue;
    InlineFunctionInfo inlined;
    if (depth < kMaxDepth && InlineFunction(*call, inlined).isSuccess()) {
      inline_library(caller, inlined.InlinedCallSites, depth + 1);
    }
  }
}

class MarkerReplacer {
 public:
  explicit MarkerReplacer(Module& module) {
    for (const Function& function : module) {
      if (is_in_library(function) && function.getSubprogram()) library_.insert(function.getSubprogram());
    }
  }

  void run(Function& function) const {
    std::uint32_t site = Check::kUncounted;
    for (CallBase* call : calls_in(function)) replace(*call, ++site);
  }

 private:
  bool is_library(const DILocation* location) const {
    return location && library_.contains(location->getScope()->getSubprogram());
  }

  std::uint32_t line_of(const Instruction& instruction) const {
    const DILocation* location = instruction.getDebugLoc();
    while (is_library(location) && location->getInlinedAt()) location = location->getInlinedAt();
    return location ? location->getLine() : 0;
  }

  void replace(CallBase& call, std::uint32_t site) const {
    const ir::Op op = ir::classify(call).op;
    IRBuilder<> builder(&call);
    Value* zero = builder.getInt64(0);
    switch (op) {
      case ir::Op::CheckBounds: {
        Value* index = call.getArgOperand(0);
        Value* length = call.getArgOperand(1);
        Check::insert(call, builder.CreateICmpULT(index, length), index, length,
                      {FaultRecord::Bounds, line_of(call), site});
        break;
      }
      case ir::Op::Check:
        Check::insert(call, call.getArgOperand(0), zero, zero, {FaultRecord::Assertion, line_of(call), site});
        break;
      case ir::Op::Trap:
        if (is_library(call.getDebugLoc())) {
          Check::insert(call, builder.getFalse(), zero, zero, {FaultRecord::Trap, line_of(call), Check::kUncounted});
        }
        return;
      case ir::Op::Guarded:
        call.replaceAllUsesWith(call.getArgOperand(0));
        break;
      default:
        if (!ir::is_marker(op)) return;
    }
    call.eraseFromParent();
  }

  SmallPtrSet<const DISubprogram*, 32> library_;
};

}  // namespace

void replace_markers(Module& module) {
  const MarkerReplacer replacer(module);
  for (Function& function : module) inline_library(function, calls_in(function));
  for (Function& function : module) replacer.run(function);
}

}  // namespace oxide::lowering
