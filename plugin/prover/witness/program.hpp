// A kernel laid out for running on concrete values.
#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Instructions.h>

#include "prover/model/kernel.hpp"

namespace oxide::prover {

/// A value of at most 64 bits. A pointer is an object's number above a biased offset.
struct Cell {
  std::uint64_t bits = 0;
  bool is_known = false;
};

struct Address {
  ObjectId object = Objects::kUnknown;
  std::int64_t offset = 0;
  /// The rank of another block that owns it, plus one.
  unsigned owner = 0;

  static Address decode(std::uint64_t bits);
  std::uint64_t encode() const;
};

/// An index into the cells that all threads share or, with the top bit set, into a thread's own.
using Slot = std::uint32_t;
inline constexpr Slot kOwnSlot = 1U << 31;

struct Step {
  const llvm::Instruction* instruction = nullptr;
  unsigned opcode = 0;
  ir::Operation operation;
  Probe probe = Probe::None;
  /// Whether `compute` gives its result.
  bool is_arithmetic = false;
  /// The width of an integer result, and of an integer first operand.
  unsigned bits = 0;
  unsigned operand_bits = 0;
  Slot result = 0;
  llvm::SmallVector<Slot, 3> operands;
  /// For an element's address: what each operand after the first is multiplied by, and then the constant.
  llvm::SmallVector<std::int64_t, 2> scales;
};

class Program {
 public:
  explicit Program(const Kernel& kernel);

  const std::vector<Step>& steps(Block block) const { return steps_[kernel_.control.index(block)]; }
  /// Constants, and room for the values that do not outlive a thread's turn.
  std::vector<Cell>& shared_cells() { return shared_; }
  unsigned own_cells() const { return own_; }
  Slot slot(const llvm::Value& value);

 private:
  Cell constant(const llvm::Value& value) const;
  Step lay_out(const llvm::Instruction& instruction);

  const Kernel& kernel_;
  std::vector<std::vector<Step>> steps_;
  llvm::DenseMap<const llvm::Value*, Slot> slots_;
  std::vector<Cell> shared_;
  unsigned own_ = 0;
};

/// Sets `overflowed` if signed arithmetic did.
Cell compute(const Step& step, llvm::ArrayRef<Cell> operands, bool& overflowed);

}  // namespace oxide::prover
