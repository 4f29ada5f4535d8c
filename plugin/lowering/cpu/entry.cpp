#include "lowering/cpu/entry.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace oxide::lowering::cpu {

using namespace llvm;

namespace {

constexpr std::uint32_t kMaxBlockThreads = 1024;

/// No other thread can run between a caller's store and its callee's load.
Value* current_thread_slot(IRBuilder<>& builder) {
  constexpr StringLiteral kName = "oxide.current_thread";
  Module& module = *builder.GetInsertBlock()->getModule();
  GlobalVariable* slot = module.getNamedGlobal(kName);
  if (!slot) {
    slot = new GlobalVariable(module, builder.getPtrTy(), false, GlobalValue::PrivateLinkage,
                              ConstantPointerNull::get(builder.getPtrTy()), kName, nullptr,
                              GlobalValue::GeneralDynamicTLSModel);
  }
  return builder.CreateThreadLocalAddress(slot);
}

/// Gathers the locals at the top, so that splitting the block later leaves them static.
Instruction* first_after_locals(Function& function) {
  Instruction* first = &*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  for (Instruction& instruction : make_early_inc_range(make_range(first->getIterator(), first->getParent()->end())))
    if (auto* local = dyn_cast<AllocaInst>(&instruction); local && local->isStaticAlloca())
      local->moveBefore(first->getIterator());
  return first;
}

void unpack_arguments(Function& kernel, Frame& frame, Value* packed) {
  const DataLayout& layout = kernel.getDataLayout();
  Builder builder(frame, *frame.start);
  builder.SetCurrentDebugLocation({});
  std::uint64_t offset = 0;
  for (Argument& argument : kernel.args()) {
    Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
    const Align natural = layout.getABITypeAlign(type);
    const Align alignment = argument.hasByValAttr() ? argument.getParamAlign().value_or(natural) : natural;
    const std::uint64_t size = layout.getTypeAllocSize(type);
    offset = alignTo(offset, alignment);
    Value* source = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), packed, offset);
    if (argument.hasByValAttr()) {
      auto* copy = new AllocaInst(type, 0, nullptr, alignment, argument.getName(), frame.function->front().begin());
      builder.CreateMemCpy(copy, alignment, source, Align(1), size);
      argument.replaceAllUsesWith(copy);
    } else {
      argument.replaceAllUsesWith(builder.CreateAlignedLoad(type, source, Align(1)));
    }
    offset += size;
  }
}

void load_thread_index(Builder& builder) {
  for (unsigned axis = 0; axis < 3; ++axis)
    builder.frame().thread_index[axis] = builder.state_word(offsetof(abi::ThreadState, thread_index), axis);
}

Frame start_entry(const Frame& kernel) {
  LLVMContext& context = kernel.function->getContext();
  Type* pointer = PointerType::getUnqual(context);
  Function* entry = Function::Create(FunctionType::get(Type::getVoidTy(context), {pointer, pointer}, false),
                                     GlobalValue::InternalLinkage, kernel.function->getName() + ".entry",
                                     kernel.function->getParent());
  entry->setDoesNotThrow();
  entry->addParamAttr(1, Attribute::NoAlias);
  return {.function = entry,
          .thread = entry->getArg(0),
          .start = ReturnInst::Create(context, BasicBlock::Create(context, "", entry))};
}

void call_kernel(Builder& builder, const Frame& kernel) {
  const Frame& entry = builder.frame();
  const auto& [x, y, z] = entry.thread_index;
  builder.CreateCall(kernel.function, {entry.thread, entry.function->getArg(1), x, y, z});
}

}  // namespace

Frame enter_kernel(Function& kernel, Sites& sites) {
  LLVMContext& context = kernel.getContext();
  Type* pointer = PointerType::getUnqual(context);
  Type* word = Type::getInt32Ty(context);
  Function* body =
      Function::Create(FunctionType::get(Type::getVoidTy(context), {pointer, pointer, word, word, word}, false),
                       GlobalValue::InternalLinkage, "", kernel.getParent());
  body->splice(body->end(), &kernel);
  body->setSubprogram(kernel.getSubprogram());
  body->takeName(&kernel);
  Frame frame{.function = body,
              .sites = &sites,
              .thread = body->getArg(0),
              .thread_index = {body->getArg(2), body->getArg(3), body->getArg(4)},
              .start = first_after_locals(*body)};
  unpack_arguments(kernel, frame, body->getArg(1));
  kernel.replaceAllUsesWith(body);
  kernel.eraseFromParent();
  return frame;
}

Frame enter_function(Function& function, Sites& sites) {
  Frame frame{.function = &function, .sites = &sites, .start = first_after_locals(function)};
  Builder builder(frame, *frame.start);
  frame.thread = builder.CreateLoad(builder.getPtrTy(), current_thread_slot(builder));
  load_thread_index(builder);
  return frame;
}

void hand_over_thread(Builder& before_call) {
  before_call.CreateStore(before_call.frame().thread, current_thread_slot(before_call));
  before_call.frame().calls = true;
}

void guard_stack(Frame& frame) {
  Builder builder(frame, *frame.start);
  builder.fail_if(
      builder.CreateICmpULT(builder.CreateStackSave(), builder.state_pointer(offsetof(abi::ThreadState, stack_limit))),
      abi::Request::StackOverflow);
}

Function* make_thread_entry(const Frame& kernel) {
  Frame entry = start_entry(kernel);
  Builder builder(entry, *entry.start);
  load_thread_index(builder);
  call_kernel(builder, kernel);
  return entry.function;
}

Function* make_block_entry(const Frame& kernel) {
  Frame entry = start_entry(kernel);
  Builder builder(entry, *entry.start);
  std::array<Value*, 3> extents{};
  for (unsigned axis = 0; axis < 3; ++axis) {
    Value* extent = builder.state_word(offsetof(abi::ThreadState, block_size), axis);
    cast<LoadInst>(extent)->setMetadata(
        LLVMContext::MD_range,
        MDNode::get(builder.getContext(), {ConstantAsMetadata::get(builder.getInt32(1)),
                                           ConstantAsMetadata::get(builder.getInt32(kMaxBlockThreads + 1))}));
    extents[axis] = extent;
  }
  for (const unsigned axis : {2, 1, 0}) {
    const auto [body, index] = SplitBlockAndInsertSimpleForLoop(extents[axis], builder.GetInsertPoint());
    entry.thread_index[axis] = index;
    builder.SetInsertPoint(body);
  }
  call_kernel(builder, kernel);
  return entry.function;
}

}  // namespace oxide::lowering::cpu
