#include "lowering/fault_path.hpp"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/NVPTXAddrSpace.h>

#include <cstddef>

#include "lowering/check.hpp"
#include "lowering/check_merging.hpp"

namespace oxide::lowering {

using namespace llvm;
using manifest::FaultRecord;

namespace {

/// Set by the first thread to fail, so that the record is one thread's.
constexpr StringLiteral kClaimSymbol = "__oxide_fault_claimed";

/// Weak, so that separately compiled files of one image share it.
GlobalVariable* device_global(Module& module, StringRef name, Type* type) {
  if (GlobalVariable* existing = module.getNamedGlobal(name)) return existing;
  return new GlobalVariable(module, type, false, GlobalValue::WeakAnyLinkage, Constant::getNullValue(type), name,
                            nullptr, GlobalValue::NotThreadLocal, NVPTXAS::ADDRESS_SPACE_GLOBAL, true);
}

/// The first thread to fail writes the record, if the runtime gave one, waits for it with a second store, and traps.
/// Later ones leave quietly: their trap could end the kernel before the record is whole.
///
/// Its form keeps ptxas from slowing the rest of the kernel. A call would cost uniform registers, and a fence would
/// keep atomics from becoming reductions. ptxas takes `trap` to run on into the next code, and keeps that code's
/// registers; the sleep makes it leave the `exit` there.
constexpr StringLiteral kReport = R"({
.reg .pred later, wanted; .reg .b32 claimed; .reg .b64 record;
atom.global.exch.b32 claimed, [$5], 1; setp.ne.b32 later, claimed, 0; @later bra leave;
ld.global.b64 record, [$6]; setp.ne.b64 wanted, record, 0;
@wanted st.volatile.global.b64 [record + 16], $0; @wanted st.volatile.global.b64 [record + 24], $1;
@wanted st.volatile.global.b32 [record + 8], $3; @wanted st.volatile.global.b32 [record + 4], $4;
@wanted st.release.sys.global.b32 [record], $2; st.release.sys.global.b32 [$5], 1;
trap;
leave: nanosleep.u32 1; exit;
})";
static_assert(offsetof(FaultRecord, index) == 16 && offsetof(FaultRecord, length) == 24 &&
              offsetof(FaultRecord, kind) == 0 && offsetof(FaultRecord, line) == 8 &&
              offsetof(FaultRecord, kernel) == 4);

/// A block that reports the first check of the group that fails. Groups share none: ptxas would take a shared block
/// for the place where diverged threads meet again, and leave them apart until then.
BasicBlock* failure_block(const CheckGroup& group, std::uint32_t kernel) {
  Function& function = *group.front().call().getFunction();
  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "failed", &function));
  builder.SetCurrentDebugLocation(group.front().call().getDebugLoc());
  SmallVector<Value*> arguments;
  for (const Check::Operand operand : {Check::kIndex, Check::kLength, Check::kKind, Check::kLine}) {
    Value* value = group.back()[operand];
    for (const Check& check : drop_begin(reverse(group))) {
      if (check[operand] != value) value = builder.CreateSelect(check[Check::kCondition], value, check[operand]);
    }
    arguments.push_back(value);
  }
  Module& module = *function.getParent();
  arguments.append({builder.getInt32(kernel), device_global(module, kClaimSymbol, builder.getInt32Ty()),
                    device_global(module, manifest::kFaultSymbol, builder.getInt64Ty())});
  auto* type = FunctionType::get(builder.getVoidTy(), map_to_vector(arguments, std::mem_fn(&Value::getType)), false);
  builder.CreateCall(InlineAsm::get(type, kReport, "l,l,r,r,r,l,l,~{memory}", true), arguments)
      ->addFnAttr(Attribute::NoMerge);
  builder.CreateUnreachable();
  return builder.GetInsertBlock();
}

/// Widens an index again in each block that uses it: only there can the back end fuse that with the address's multiply.
void sink_widening(Value* index) {
  if (!isa<SExtInst, ZExtInst>(index)) return;
  auto* widening = cast<Instruction>(index);
  for (Use& use : make_early_inc_range(widening->uses())) {
    auto* user = cast<Instruction>(use.getUser());
    if (user->getParent() == widening->getParent() || isa<PHINode>(user)) continue;
    Instruction* copy = widening->clone();
    copy->insertBefore(user->getIterator());
    use.set(copy);
  }
}

}  // namespace

std::uint32_t lower_checks(Function& function, std::uint32_t kernel) {
  const std::vector<CheckGroup> groups = group_checks(function);
  SetVector<Value*> indices;
  DenseSet<std::uint32_t> sites;
  for (const CheckGroup& group : groups) {
    CallInst& first = group.front().call();
    Value* passed = emit_condition(group);
    BasicBlock* before = first.getParent();
    BasicBlock* after = before->splitBasicBlock(&first, "passed");
    before->getTerminator()->eraseFromParent();

    IRBuilder<> builder(before);
    builder.SetCurrentDebugLocation(first.getDebugLoc());
    builder.CreateCondBr(passed, after, failure_block(group, kernel),
                         MDBuilder(function.getContext()).createLikelyBranchWeights());
    for (const Check& check : group) {
      sites.insert(check.site());
      indices.insert(check[Check::kIndex]);
      check.erase();
    }
  }
  for (Value* index : indices) sink_widening(index);
  sites.erase(Check::kUncounted);
  return sites.size();
}

}  // namespace oxide::lowering
