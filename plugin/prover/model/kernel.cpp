#include "prover/model/kernel.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace oxide::prover {
namespace {

using namespace llvm;

DenseSet<const Value*> find_placing_writes(const Function& function, const Objects& objects) {
  SmallVector<const Value*> work;
  for (const Instruction& instruction : instructions(function)) {
    if (!isa<StoreInst, MemIntrinsic>(instruction) || instruction.isAtomic()) continue;
    const Value* pointer = instruction.getOperand(isa<StoreInst>(instruction) ? 1 : 0);
    if (any_of(objects.origins(*pointer), [&](ObjectId id) { return objects[id].kind != Object::Kind::Local; }))
      work.push_back(pointer);
  }
  DenseSet<const Value*> found;
  while (!work.empty()) {
    const auto* value = dyn_cast<Instruction>(work.pop_back_val());
    if (value && found.insert(value).second && !isa<LoadInst>(value)) append_range(work, value->operand_values());
  }
  return found;
}

}  // namespace

Kernel::Kernel(const Task& task, const DimensionsRead& read)
    : task(task),
      read(read),
      control(task.function),
      objects(task),
      placing_writes(find_placing_writes(task.function, objects)) {
  for (const Instruction& instruction : instructions(task.function)) {
    if (const auto* call = dyn_cast<CallBase>(&instruction)) operations_[call] = ir::classify(*call);
  }
}

}  // namespace oxide::prover
