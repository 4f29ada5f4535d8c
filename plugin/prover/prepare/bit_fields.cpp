#include "prover/prepare/bit_fields.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

#include "ir/builder.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;

constexpr unsigned kWordBits = 64;

/// A bit of a value, or with no value, the constant `place`.
struct Bit {
  Value* source = nullptr;
  unsigned place = 0;

  bool operator==(const Bit&) const = default;
};

struct Word {
  std::array<Bit, kWordBits> bits{};
  /// Whether it was put together from parts.
  bool is_packed = false;
};

/// Zero for anything that is not one word.
unsigned width_of(const Value& value) {
  const Type& type = *value.getType();
  if (type.isPointerTy()) return type.getPointerAddressSpace() == 0 ? kWordBits : 0;
  return type.isIntegerTy() && type.getIntegerBitWidth() <= kWordBits ? type.getIntegerBitWidth() : 0;
}

class Tracer {
 public:
  void visit(Instruction& instruction) {
    const auto word = trace(instruction);
    if (!word) return;
    words_[&instruction] = *word;
    if (word->is_packed && instruction.getType()->isIntegerTy()) forward(instruction, *word);
  }

 private:
  Word word_of(Value* value) const {
    if (const auto known = words_.find(value); known != words_.end()) return known->second;
    const auto* constant = dyn_cast<ConstantInt>(value);
    Word word;
    for (unsigned i = 0; i < width_of(*value); ++i)
      word.bits[i] = constant ? Bit{nullptr, constant->getValue()[i]} : Bit{value, i};
    return word;
  }

  std::optional<Word> trace(Instruction& instruction) const {
    const unsigned opcode = instruction.getOpcode();
    const bool is_cast = isa<TruncInst, ZExtInst, PtrToIntInst, IntToPtrInst>(instruction);
    const bool is_shift = opcode == Instruction::Shl || opcode == Instruction::LShr;
    const unsigned width = width_of(instruction);
    if ((!is_cast && !is_shift && opcode != Instruction::And && opcode != Instruction::Or) || width == 0 ||
        width_of(*instruction.getOperand(0)) == 0)
      return std::nullopt;
    const auto* amount = is_shift ? dyn_cast<ConstantInt>(instruction.getOperand(1)) : nullptr;
    if (is_shift && (!amount || amount->getValue().uge(width))) return std::nullopt;
    const Word a = word_of(instruction.getOperand(0));
    const Word b = is_cast || is_shift ? Word{} : word_of(instruction.getOperand(1));
    const Bit deciding{nullptr, opcode == Instruction::Or ? 1U : 0U};
    Word result{.is_packed = a.is_packed || b.is_packed || opcode == Instruction::Or};
    for (unsigned i = 0; i < width; ++i) {
      if (is_cast || is_shift) {
        const unsigned from = is_cast                      ? i
                              : opcode == Instruction::Shl ? i - amount->getZExtValue()
                                                           : i + amount->getZExtValue();
        result.bits[i] = from < kWordBits ? a.bits[from] : Bit{};
      } else if (a.bits[i] == deciding || b.bits[i] == deciding) {
        result.bits[i] = deciding;
      } else {
        result.bits[i] = !a.bits[i].source ? b.bits[i] : !b.bits[i].source ? a.bits[i] : Bit{&instruction, i};
      }
    }
    return result;
  }

  static void forward(Instruction& instruction, const Word& word) {
    const unsigned width = width_of(instruction);
    Value* source = word.bits.front().source;
    unsigned kept = 0;
    while (source && kept < width && word.bits[kept] == Bit{source, kept}) ++kept;
    APInt constant(width, 0);
    for (unsigned i = kept; i < width; ++i) {
      if (word.bits[i].source) return;
      constant.setBitVal(i, word.bits[i].place != 0);
    }
    if (source && (source == &instruction || !source->getType()->isIntegerTy() || !constant.isZero())) return;
    ir::Replacer build(instruction);
    Value* field = source ? build.CreateZExtOrTrunc(source, instruction.getType()) : build.getInt(constant);
    if (source && kept < std::min(width, width_of(*source)))
      field = build.CreateAnd(field, APInt::getLowBitsSet(width, kept));
    instruction.replaceAllUsesWith(field);
  }

  DenseMap<const Value*, Word> words_;
};

}  // namespace

void forward_bit_fields(Function& function) {
  Tracer tracer;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
    for (Instruction& instruction : *block) tracer.visit(instruction);
  }
}

}  // namespace oxide::prover
