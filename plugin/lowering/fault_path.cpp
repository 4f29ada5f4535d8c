#include "lowering/fault_path.hpp"

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/NVPTXAddrSpace.h>

#include <array>
#include <cstddef>

#include "lowering/check.hpp"
#include "lowering/check_merging.hpp"

namespace oxide::lowering {

using namespace llvm;
using manifest::FaultRecord;

namespace {

/// Set by the first thread to fail, so that the record is one thread's.
constexpr StringLiteral kClaimSymbol = "__oxide_fault_claimed";

constexpr std::array kReported{Check::kIndex, Check::kLength, Check::kKind, Check::kLine};

/// Weak, so that separately compiled files of one image share it.
GlobalVariable* device_global(Module& module, StringRef name, Type* type) {
  if (GlobalVariable* existing = module.getNamedGlobal(name)) return existing;
  return new GlobalVariable(module, type, false, GlobalValue::WeakAnyLinkage, Constant::getNullValue(type), name,
                            nullptr, GlobalValue::NotThreadLocal, NVPTXAS::ADDRESS_SPACE_GLOBAL, true);
}

/// One for each function, and not a call: ptxas gives up registers, and overlapped `wgmma`, in a kernel that calls.
class FaultPath {
 public:
  FaultPath(Function& function, std::uint32_t kernel, const Check& any)
      : entry_(BasicBlock::Create(function.getContext(), "fault", &function)) {
    IRBuilder<> builder(entry_);
    for (const Check::Operand operand : kReported) fields_[operand] = builder.CreatePHI(any[operand]->getType(), 0);

    const auto new_block = [&](StringRef name) { return BasicBlock::Create(function.getContext(), name, &function); };
    BasicBlock* first = new_block("fault.first");
    BasicBlock* report = new_block("fault.report");
    BasicBlock* trap = new_block("fault.trap");
    BasicBlock* later = new_block("fault.later");

    Module& module = *function.getParent();
    Value* claimed =
        builder.CreateAtomicRMW(AtomicRMWInst::Xchg, device_global(module, kClaimSymbol, builder.getInt32Ty()),
                                builder.getInt32(1), Align(4), AtomicOrdering::Monotonic);
    builder.CreateCondBr(builder.CreateIsNull(claimed), first, later);

    builder.SetInsertPoint(first);
    Type* pointer = builder.getPtrTy();
    Value* record = builder.CreateLoad(pointer, device_global(module, manifest::kFaultSymbol, pointer));
    builder.CreateCondBr(builder.CreateIsNull(record), trap, report);

    builder.SetInsertPoint(report);
    write_record(builder, record, kernel);
    builder.CreateBr(trap);

    builder.SetInsertPoint(trap);
    builder.CreateIntrinsic(Intrinsic::trap, {});
    builder.CreateUnreachable();

    // A trap here could end the kernel before the first thread has reported.
    builder.SetInsertPoint(later);
    builder.CreateIntrinsic(Intrinsic::nvvm_exit, {});
    builder.CreateUnreachable();
  }

  /// A block that reports the first check of the group that fails.
  BasicBlock* block_for(const CheckGroup& group) {
    BasicBlock* block = BasicBlock::Create(entry_->getContext(), "failed", entry_->getParent(), entry_);
    IRBuilder<> builder(block);
    builder.SetCurrentDebugLocation(group.front().call().getDebugLoc());
    for (const Check::Operand operand : kReported) {
      Value* value = group.back()[operand];
      for (const Check& check : drop_begin(reverse(group))) {
        if (check[operand] != value) value = builder.CreateSelect(check[Check::kCondition], value, check[operand]);
      }
      fields_[operand]->addIncoming(value, block);
    }
    builder.CreateBr(entry_);
    return block;
  }

 private:
  void write_record(IRBuilder<>& builder, Value* record, std::uint32_t kernel) const {
    const auto store = [&](std::size_t offset, Value* value) {
      builder.CreateStore(value, builder.CreateConstGEP1_64(builder.getInt8Ty(), record, offset), true);
    };
    store(offsetof(FaultRecord, kernel), builder.getInt32(kernel));
    store(offsetof(FaultRecord, line), fields_[Check::kLine]);
    store(offsetof(FaultRecord, index), fields_[Check::kIndex]);
    store(offsetof(FaultRecord, length), fields_[Check::kLength]);
    builder.CreateFence(AtomicOrdering::SequentiallyConsistent);
    store(offsetof(FaultRecord, kind), fields_[Check::kKind]);
    builder.CreateFence(AtomicOrdering::SequentiallyConsistent);
  }

  BasicBlock* entry_;
  std::array<PHINode*, Check::kOperandCount> fields_{};
};

}  // namespace

std::uint32_t lower_checks(Function& function, std::uint32_t kernel) {
  const std::vector<CheckGroup> groups = group_checks(function);
  if (groups.empty()) return 0;

  FaultPath fault(function, kernel, groups.front().front());
  DenseSet<std::uint32_t> sites;
  for (const CheckGroup& group : groups) {
    CallInst& first = group.front().call();
    Value* passed = emit_condition(group);
    BasicBlock* before = first.getParent();
    BasicBlock* after = before->splitBasicBlock(&first, "passed");
    before->getTerminator()->eraseFromParent();

    IRBuilder<> builder(before);
    builder.SetCurrentDebugLocation(first.getDebugLoc());
    builder.CreateCondBr(passed, after, fault.block_for(group),
                         MDBuilder(function.getContext()).createLikelyBranchWeights());
    for (const Check& check : group) {
      sites.insert(check.site());
      check.erase();
    }
  }
  sites.erase(Check::kUncounted);
  return sites.size();
}

}  // namespace oxide::lowering
