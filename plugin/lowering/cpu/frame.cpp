#include "lowering/cpu/frame.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace oxide::lowering::cpu {

using namespace llvm;

namespace {

constexpr unsigned kMaxOperands = 16;

bool involves_other_threads(abi::Request request) {
  return request >= abi::Request::Poll && request != abi::Request::CopyAsync;
}

}  // namespace

Value* Builder::state_address(std::size_t offset) {
  return CreateConstInBoundsGEP1_64(getInt8Ty(), frame_.thread, offset);
}

Value* Builder::load_state(Type* type, std::size_t offset) {
  LoadInst* load = CreateLoad(type, state_address(offset));
  load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(Context, {}));
  return load;
}

Value* Builder::state_pointer(std::size_t offset) { return load_state(getPtrTy(), offset); }

Value* Builder::state_word(std::size_t offset, unsigned axis) {
  return load_state(getInt32Ty(), offset + axis * sizeof(std::uint32_t));
}

Value* Builder::flat_thread_index() {
  Value* index = frame_.thread_index[2];
  for (const unsigned axis : {1, 0})
    index = CreateAdd(CreateMul(index, state_word(offsetof(abi::ThreadState, block_size), axis)),
                      frame_.thread_index[axis]);
  return index;
}

Value* Builder::request(const abi::Site& site, ArrayRef<Value*> operands) {
  if (!frame_.operands) {
    frame_.operands = new AllocaInst(ArrayType::get(getInt64Ty(), kMaxOperands), 0, "operands",
                                     frame_.function->getEntryBlock().begin());
  }
  for (const auto [position, operand] : enumerate(operands))
    CreateStore(reinterpret(operand, getInt64Ty()), CreateConstGEP1_64(getInt64Ty(), frame_.operands, position));

  if (involves_other_threads(site.request)) {
    frame_.waits = true;
  } else {
    // A block that runs as a loop has one state for all of its threads, and a report must name the right one.
    for (const auto [axis, index] : enumerate(frame_.thread_index))
      CreateStore(index, state_address(offsetof(abi::ThreadState, thread_index) + axis * sizeof(std::uint32_t)));
  }
  FunctionType* type = FunctionType::get(getInt64Ty(), {getPtrTy(), getPtrTy(), getPtrTy()}, false);
  CallInst* call = CreateCall(type, state_pointer(offsetof(abi::ThreadState, request)),
                              {frame_.thread, frame_.sites->make(site, getCurrentDebugLocation()), frame_.operands});
  call->setDoesNotThrow();
  return call;
}

void Builder::fail_if(Value* condition, abi::Request failure, ArrayRef<Value*> operands) {
  Instruction* next = &*GetInsertPoint();
  const DebugLoc location = getCurrentDebugLocation();
  SetInsertPoint(SplitBlockAndInsertIfThen(condition, next, true, MDBuilder(Context).createUnlikelyBranchWeights()));
  SetCurrentDebugLocation(location);
  cast<CallInst>(request({failure}, operands))->setDoesNotReturn();
  SetInsertPoint(next);
  SetCurrentDebugLocation(location);
}

Value* Builder::reinterpret(Value* value, Type* type, bool is_signed) {
  if (value->getType() == type) return value;
  // Folded into a constant, the address of a variable could no longer be relocated.
  if (isa<GlobalVariable>(value)) value = Insert(new PtrToIntInst(value, getInt64Ty()));
  const auto bits = [&](Type* of) { return getIntNTy(frame_.function->getDataLayout().getTypeSizeInBits(of)); };
  return CreateBitOrPointerCast(
      CreateIntCast(CreateBitOrPointerCast(value, bits(value->getType())), bits(type), is_signed), type);
}

void replace(Instruction& instruction, Value* result) {
  if (!instruction.getType()->isVoidTy()) instruction.replaceAllUsesWith(result);
  instruction.eraseFromParent();
}

}  // namespace oxide::lowering::cpu
