#include "lowering/cpu/entry.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace oxide::lowering::cpu {

using namespace llvm;

namespace {

FunctionType* with_thread(FunctionType* type) {
  SmallVector<Type*> parameters(type->params());
  parameters.push_back(PointerType::getUnqual(type->getContext()));
  return FunctionType::get(type->getReturnType(), parameters, type->isVarArg());
}

void move_body(Function& from, Function& to) {
  to.splice(to.end(), &from);
  to.setSubprogram(from.getSubprogram());
  to.takeName(&from);
  from.replaceAllUsesWith(&to);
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

/// A function of the thread's state, the packed arguments, and so many more words.
Function* create_entry(Module& module, const Twine& name, unsigned words) {
  LLVMContext& context = module.getContext();
  SmallVector<Type*> parameters(2, PointerType::getUnqual(context));
  parameters.append(words, Type::getInt32Ty(context));
  Function* entry = Function::Create(FunctionType::get(Type::getVoidTy(context), parameters, false),
                                     GlobalValue::InternalLinkage, name, module);
  entry->setDoesNotThrow();
  entry->addDereferenceableParamAttr(0, sizeof(abi::ThreadState));
  entry->addParamAttr(0, Attribute::getWithAlignment(context, Align::Of<abi::ThreadState>()));
  entry->addParamAttr(1, Attribute::NoAlias);
  return entry;
}

Frame start_entry(Function& callee, unsigned words) {
  LLVMContext& context = callee.getContext();
  Function* entry = create_entry(*callee.getParent(), callee.getName() + ".entry", words);
  return {.function = entry,
          .thread = entry->getArg(0),
          .start = ReturnInst::Create(context, BasicBlock::Create(context, "", entry))};
}

void call_on(Builder& builder, Function& callee, const std::array<Value*, 3>& words) {
  Function& caller = *builder.frame().function;
  builder.CreateCall(&callee, {caller.getArg(0), caller.getArg(1), words[0], words[1], words[2]});
}

/// Leaves the builder in the loop, and gives its index.
Value* repeat(Builder& builder, Value* count) {
  const auto [body, index] = SplitBlockAndInsertSimpleForLoop(count, builder.GetInsertPoint());
  builder.SetInsertPoint(body);
  return index;
}

}  // namespace

Frame enter_kernel(Function& kernel, Sites& sites) {
  Function* body = create_entry(*kernel.getParent(), "", 3);
  move_body(kernel, *body);
  Frame frame{.function = body,
              .sites = &sites,
              .thread = body->getArg(0),
              .thread_index = {body->getArg(2), body->getArg(3), body->getArg(4)},
              .start = first_after_locals(*body),
              .is_kernel = true};
  unpack_arguments(kernel, frame, body->getArg(1));

  kernel.eraseFromParent();
  return frame;
}

Frame enter_function(Function& function, Sites& sites) {
  Function* body =
      Function::Create(with_thread(function.getFunctionType()), GlobalValue::InternalLinkage, "", function.getParent());
  body->setAttributes(function.getAttributes());
  move_body(function, *body);
  for (Argument& argument : function.args()) argument.replaceAllUsesWith(body->getArg(argument.getArgNo()));
  Frame frame{.function = body,
              .sites = &sites,
              .thread = body->getArg(function.arg_size()),
              .start = first_after_locals(*body)};
  function.eraseFromParent();
  Builder builder(frame, *frame.start);
  load_thread_index(builder);
  return frame;
}

void hand_over_thread(Builder& builder, CallInst& call) {
  SmallVector<Value*> arguments(call.args());
  arguments.push_back(builder.frame().thread);
  CallInst* replacement = builder.CreateCall(with_thread(call.getFunctionType()), call.getCalledOperand(), arguments);
  replacement->setAttributes(call.getAttributes().removeFnAttributes(call.getContext()));
  replace(call, replacement);
  builder.frame().calls = true;
}

void guard_stack(Frame& frame) {
  Builder builder(frame, *frame.start);
  builder.fail_if(
      builder.CreateICmpULT(builder.CreateStackSave(), builder.state_pointer(offsetof(abi::ThreadState, stack_limit))),
      abi::Request::StackOverflow);
}

Function* make_thread_entry(Function& kernel) {
  Frame entry = start_entry(kernel, 0);
  Builder builder(entry, *entry.start);
  load_thread_index(builder);
  call_on(builder, kernel, entry.thread_index);
  return entry.function;
}

Function* make_row(Function& kernel) {
  Frame row = start_entry(kernel, 3);
  Builder builder(row, *row.start);
  call_on(builder, kernel,
          {repeat(builder, row.function->getArg(4)), row.function->getArg(2), row.function->getArg(3)});
  return row.function;
}

Function* make_block_entry(Function& row) {
  Frame entry = start_entry(row, 0);
  Builder builder(entry, *entry.start);
  const auto extent = [&](unsigned axis) { return builder.state_word(offsetof(abi::ThreadState, block_size), axis); };
  Value* z = repeat(builder, extent(2));
  Value* y = repeat(builder, extent(1));
  call_on(builder, row, {y, z, extent(0)});
  return entry.function;
}

}  // namespace oxide::lowering::cpu
