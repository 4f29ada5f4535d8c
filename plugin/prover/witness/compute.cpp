// Arithmetic on concrete values. Whatever is not worked out exactly is unknown.
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/NVPTXAddrSpace.h>

#include <bit>
#include <cmath>

#include "prover/arithmetic/interval.hpp"
#include "prover/witness/program.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;

constexpr unsigned kSharedOffsetBits = 24;

Cell number(Int value, unsigned bits) {
  return {static_cast<std::uint64_t>(value) & maskTrailingOnes<std::uint64_t>(bits), true};
}

std::optional<double> to_real(Cell cell, const Type& type) {
  if (type.isFloatTy()) return std::bit_cast<float>(static_cast<std::uint32_t>(cell.bits));
  return type.isDoubleTy() ? std::optional(std::bit_cast<double>(cell.bits)) : std::nullopt;
}

Cell real(double value, const Type& type) {
  if (type.isFloatTy()) return {std::bit_cast<std::uint32_t>(static_cast<float>(value)), true};
  return {std::bit_cast<std::uint64_t>(value), type.isDoubleTy()};
}

Cell integer_operation(const Step& step, std::uint64_t a, std::uint64_t b, bool& overflowed) {
  const unsigned bits = step.bits;
  const Int x = SignExtend64(a, bits);
  const Int y = SignExtend64(b, bits);
  const auto checked = [&](Int result) {
    overflowed |= step.instruction->hasNoSignedWrap() && !Interval::of_type(bits, true).contains(result);
    return number(result, bits);
  };
  if ((Instruction::isIntDivRem(step.opcode) && b == 0) || (Instruction::isShift(step.opcode) && b >= bits)) return {};
  switch (step.opcode) {
    case Instruction::Add:
      return checked(x + y);
    case Instruction::Sub:
      return checked(x - y);
    case Instruction::Mul:
      return checked(x * y);
    case Instruction::UDiv:
      return number(a / b, bits);
    case Instruction::URem:
      return number(a % b, bits);
    case Instruction::SDiv:
      return number(x / y, bits);
    case Instruction::SRem:
      return number(x % y, bits);
    case Instruction::Shl:
      return number(a << b, bits);
    case Instruction::LShr:
      return number(a >> b, bits);
    case Instruction::AShr:
      return number(x >> b, bits);
    case Instruction::And:
      return number(a & b, bits);
    case Instruction::Or:
      return number(a | b, bits);
    default:
      return number(a ^ b, bits);
  }
}

Cell real_operation(const Step& step, ArrayRef<Cell> operands) {
  const Type& from = *step.instruction->getOperand(0)->getType();
  const Type& to = *step.instruction->getType();
  const auto a = to_real(operands.front(), from);
  const auto b = to_real(operands.back(), from);
  if (!a) return {};
  switch (step.opcode) {
    case Instruction::FAdd:
      return real(*a + *b, to);
    case Instruction::FSub:
      return real(*a - *b, to);
    case Instruction::FMul:
      return real(*a * *b, to);
    case Instruction::FDiv:
      return real(*a / *b, to);
    case Instruction::FNeg:
      return real(-*a, to);
    case Instruction::FPExt:
    case Instruction::FPTrunc:
      return real(*a, to);
    case Instruction::FCmp:
      return number(FCmpInst::compare(APFloat(*a), APFloat(*b), cast<FCmpInst>(step.instruction)->getPredicate()), 1);
    case Instruction::FPToSI:
    case Instruction::FPToUI:
      return std::abs(*a) < 0x1p62 &&
                     Interval::of_type(step.bits, step.opcode == Instruction::FPToSI).contains(static_cast<Int>(*a))
                 ? number(static_cast<Int>(*a), step.bits)
                 : Cell{};
    default:
      break;
  }
  const auto* call = dyn_cast<CallBase>(step.instruction);
  const StringRef name = call ? call->getCalledOperand()->getName() : "";
  if (name.contains("fabs")) return real(std::abs(*a), to);
  if (name.starts_with("__nv_fmax")) return real(std::fmax(*a, *b), to);
  if (name.starts_with("__nv_fmin")) return real(std::fmin(*a, *b), to);
  if (name.starts_with("__nv_ceil") || name.starts_with("__nv_floor"))
    return real(name.contains("ceil") ? std::ceil(*a) : std::floor(*a), to);
  return {};
}

Cell integer_call(const Step& step, ArrayRef<Cell> operands) {
  const std::uint64_t a = operands.front().bits;
  const std::uint64_t b = operands.back().bits;
  if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(step.instruction)) {
    return ICmpInst::compare(APInt(step.bits, a), APInt(step.bits, b), extreme->getPredicate()) ? operands.front()
                                                                                                : operands.back();
  }
  const StringRef name = cast<CallBase>(step.instruction)->getCalledOperand()->getName();
  if (name.starts_with("llvm.abs.")) return number(magnitude(SignExtend64(a, step.bits)), step.bits);
  if (name.starts_with("llvm.ctpop.") || name.starts_with("__nv_popc")) return number(std::popcount(a), step.bits);
  if (name.starts_with("__nv_ffs")) return number(a == 0 ? 0 : std::countr_zero(a) + 1, step.bits);
  if (name.starts_with("__nv_clz")) return number(step.operand_bits - std::bit_width(a), step.bits);
  if (name == "__nv_mul24") return number(Int{SignExtend64<24>(a)} * SignExtend64<24>(b), step.bits);
  return name == "__nv_umul24" ? number(Int{a % (1U << 24)} * (b % (1U << 24)), step.bits) : Cell{};
}

}  // namespace

Cell compute(const Step& step, ArrayRef<Cell> operands, bool& overflowed) {
  const Type& type = *step.instruction->getType();
  if (operands.empty() || step.bits > 64 || step.operand_bits > 64 || type.isVectorTy() || type.isAggregateType())
    return {};
  const std::uint64_t a = operands.front().bits;
  if (step.opcode == Instruction::Select) return operands.front().is_known ? operands[a != 0 ? 1 : 2] : Cell{};
  if (!all_of(operands, [](const Cell& cell) { return cell.is_known; })) return {};
  switch (step.opcode) {
    case Instruction::GetElementPtr: {
      std::uint64_t address = a + step.scales.back();
      for (size_t i = 1; i < operands.size(); ++i) address += operands[i].bits * step.scales[i - 1];
      return {address, Address::decode(address).object == Address::decode(a).object};
    }
    case Instruction::ICmp:
      return number(ICmpInst::compare(APInt(step.operand_bits, a), APInt(step.operand_bits, operands[1].bits),
                                      cast<ICmpInst>(step.instruction)->getPredicate()),
                    1);
    case Instruction::SExt:
      return number(SignExtend64(a, step.operand_bits), step.bits);
    case Instruction::SIToFP:
      return real(static_cast<double>(SignExtend64(a, step.operand_bits)), type);
    case Instruction::UIToFP:
      return real(static_cast<double>(a), type);
    case Instruction::PtrToInt: {
      if (step.instruction->getOperand(0)->getType()->getPointerAddressSpace() != NVPTXAS::ADDRESS_SPACE_SHARED)
        return number(a, step.bits);
      const Address address = Address::decode(a);
      return number((Int{address.object} << kSharedOffsetBits) + address.offset, step.bits);
    }
    case Instruction::IntToPtr:
      if (type.getPointerAddressSpace() != NVPTXAS::ADDRESS_SPACE_SHARED) return operands.front();
      return {Address{static_cast<ObjectId>(a >> kSharedOffsetBits),
                      static_cast<std::int64_t>(a % (1U << kSharedOffsetBits))}
                  .encode(),
              true};
    case Instruction::Trunc:
    case Instruction::ZExt:
    case Instruction::BitCast:
    case Instruction::AddrSpaceCast:
      return number(a, step.bits);
    default:
      break;
  }
  if (!step.instruction->getOperand(0)->getType()->isIntegerTy()) return real_operation(step, operands);
  if (step.opcode == Instruction::Call) return integer_call(step, operands);
  return Instruction::isBinaryOp(step.opcode) ? integer_operation(step, a, operands[1].bits, overflowed) : Cell{};
}

}  // namespace oxide::prover
