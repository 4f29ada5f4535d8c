#include "lowering/wrapping.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>

namespace oxide::lowering {

using namespace llvm;

namespace {

void wrap(Instruction& instruction) {
  if (isa<OverflowingBinaryOperator>(instruction)) instruction.dropPoisonGeneratingFlags();
}

void wrap(ArrayRef<Value*> roots, auto neighbours) {
  SetVector<Value*> values(roots.begin(), roots.end());
  for (std::size_t next = 0; next < values.size(); ++next) {
    auto* instruction = dyn_cast<Instruction>(values[next]);
    if (!instruction || !instruction->getType()->isIntegerTy()) continue;
    wrap(*instruction);
    values.insert_range(neighbours(*instruction));
  }
}

}  // namespace

void wrap_all(Function& function) {
  for (Instruction& instruction : instructions(function)) wrap(instruction);
}

void wrap_sources(ArrayRef<Value*> values) {
  wrap(values, [](Instruction& instruction) { return instruction.operand_values(); });
}

void wrap_users(ArrayRef<Value*> values) {
  wrap(values, [](Instruction& instruction) { return instruction.users(); });
}

}  // namespace oxide::lowering
