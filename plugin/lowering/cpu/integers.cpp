#include "lowering/cpu/integers.hpp"

#include <llvm/ADT/StringSwitch.h>

#include "lowering/cpu/undefined.hpp"

namespace oxide::lowering::cpu {

using namespace llvm;

namespace {

bool has_signed_type(const ir::PtxInstruction& ptx) { return ptx.words.back().starts_with('s'); }

Value* product(Builder& builder, const ir::PtxInstruction& ptx, Value* a, Value* b) {
  if (ptx.has("lo")) return builder.CreateMul(a, b);
  const unsigned bits = a->getType()->getIntegerBitWidth();
  const auto widened = [&](Value* value) {
    return builder.CreateIntCast(value, builder.getIntNTy(2 * bits), has_signed_type(ptx));
  };
  Value* wide = builder.CreateMul(widened(a), widened(b));
  return ptx.has("wide") ? wide : builder.CreateTrunc(builder.CreateLShr(wide, bits), a->getType());
}

/// Each nibble of the selector picks one of the eight bytes, or with its top bit that byte's sign.
Value* permuted(Builder& builder, Value* low, Value* high, Value* selector) {
  const auto widened = [&](Value* value) { return builder.CreateZExt(value, builder.getInt64Ty()); };
  Value* bytes = builder.CreateOr(widened(low), builder.CreateShl(widened(high), 32));
  Value* result = builder.getInt32(0);
  for (unsigned position = 0; position < 4; ++position) {
    Value* nibble = builder.CreateLShr(selector, 4 * position);
    Value* shift = widened(builder.CreateShl(builder.CreateAnd(nibble, 7), 3));
    Value* byte = builder.CreateTrunc(builder.CreateLShr(bytes, shift), builder.getInt8Ty());
    byte = builder.CreateSelect(builder.CreateIsNull(builder.CreateAnd(nibble, 8)), byte, builder.CreateAShr(byte, 7));
    result = builder.CreateOr(result, builder.CreateShl(builder.CreateZExt(byte, builder.getInt32Ty()), 8 * position));
  }
  return result;
}

/// Bit `4a + 2b + c` of the table is the result for those bits.
Value* looked_up(Builder& builder, ArrayRef<Value*> in) {
  const auto* table = dyn_cast<ConstantInt>(in[3]);
  if (!table) return nullptr;
  Value* result = Constant::getNullValue(in[0]->getType());
  for (unsigned row = 0; row < 8; ++row) {
    const auto term = [&](unsigned input) { return row & 4 >> input ? in[input] : builder.CreateNot(in[input]); };
    if (table->getValue()[row]) result = builder.CreateOr(result, builder.CreateAnd({term(0), term(1), term(2)}));
  }
  return result;
}

/// Its position, or with `shiftamt` its distance from the top; -1 if there is none.
Value* highest_bit(Builder& builder, const ir::PtxInstruction& ptx, Value* value) {
  Type* type = value->getType();
  const unsigned top = type->getIntegerBitWidth() - 1;
  if (has_signed_type(ptx)) value = builder.CreateXor(value, builder.CreateAShr(value, top));
  Value* distance = builder.CreateBinaryIntrinsic(Intrinsic::ctlz, value, builder.getFalse());
  return builder.CreateSelect(
      builder.CreateIsNull(value), Constant::getAllOnesValue(type),
      ptx.has("shiftamt") ? distance : builder.CreateSub(ConstantInt::get(type, top), distance));
}

/// `shf`: 32 bits of the pair, shifted by an amount that wraps or is clamped.
Value* funnel_shifted(Builder& builder, const ir::PtxInstruction& ptx, ArrayRef<Value*> in) {
  const bool left = ptx.has("l");
  Value* wrapped =
      builder.CreateIntrinsic(in[0]->getType(), left ? Intrinsic::fshl : Intrinsic::fshr, {in[1], in[0], in[2]});
  if (ptx.has("wrap")) return wrapped;
  return builder.CreateSelect(builder.CreateICmpUGE(in[2], builder.getInt32(32)), in[left ? 0 : 1], wrapped);
}

Value* unary_integer(Builder& builder, StringRef opcode, Value* value) {
  if (opcode == "not") return builder.CreateNot(value);
  if (opcode == "neg") return builder.CreateNeg(value);
  if (opcode == "abs") return builder.CreateBinaryIntrinsic(Intrinsic::abs, value, builder.getFalse());
  if (opcode == "clz") return builder.CreateBinaryIntrinsic(Intrinsic::ctlz, value, builder.getFalse());
  if (opcode == "popc") return builder.CreateUnaryIntrinsic(Intrinsic::ctpop, value);
  if (opcode == "brev") return builder.CreateUnaryIntrinsic(Intrinsic::bitreverse, value);
  return nullptr;
}

Value* binary_integer(Builder& builder, const ir::PtxInstruction& ptx, Value* a, Value* b) {
  const StringRef opcode = ptx.opcode();
  const bool is_signed = has_signed_type(ptx);
  if (opcode == "mul") return product(builder, ptx, a, b);
  if (opcode == "min") return builder.CreateBinaryIntrinsic(is_signed ? Intrinsic::smin : Intrinsic::umin, a, b);
  if (opcode == "max") return builder.CreateBinaryIntrinsic(is_signed ? Intrinsic::smax : Intrinsic::umax, a, b);
  const auto operation = StringSwitch<std::optional<Instruction::BinaryOps>>(opcode)
                             .Case("add", Instruction::Add)
                             .Case("sub", Instruction::Sub)
                             .Case("and", Instruction::And)
                             .Case("or", Instruction::Or)
                             .Case("xor", Instruction::Xor)
                             .Case("shl", Instruction::Shl)
                             .Case("shr", is_signed ? Instruction::AShr : Instruction::LShr)
                             .Case("div", is_signed ? Instruction::SDiv : Instruction::UDiv)
                             .Case("rem", is_signed ? Instruction::SRem : Instruction::URem)
                             .Default(std::nullopt);
  if (!operation) return nullptr;
  return define_operation(*builder.Insert(BinaryOperator::Create(*operation, a, b)));
}

}  // namespace

Value* integer_arithmetic(Builder& builder, const ir::PtxInstruction& ptx, ArrayRef<Value*> in) {
  const std::string& opcode = ptx.opcode();
  if (ptx.has("cc") || ptx.has("sat") || ptx.has("relu")) return nullptr;
  if (in.size() == 1 && opcode == "bfind") return highest_bit(builder, ptx, in[0]);
  if (in.size() == 1) return unary_integer(builder, opcode, in[0]);
  if (in.size() == 2) return binary_integer(builder, ptx, in[0], in[1]);
  if (in.size() == 4 && opcode == "lop3" && ptx.words.size() == 2) return looked_up(builder, in);
  if (in.size() != 3) return nullptr;
  if (opcode == "mad" && !ptx.has("wide")) return builder.CreateAdd(product(builder, ptx, in[0], in[1]), in[2]);
  if (ptx.starts_with("prmt.b32") && ptx.words.size() == 2) return permuted(builder, in[0], in[1], in[2]);
  if (opcode == "shf" && in[0]->getType()->isIntegerTy(32)) return funnel_shifted(builder, ptx, in);
  if (opcode != "sad") return nullptr;
  Value* below = has_signed_type(ptx) ? builder.CreateICmpSLT(in[0], in[1]) : builder.CreateICmpULT(in[0], in[1]);
  return builder.CreateAdd(
      in[2], builder.CreateSelect(below, builder.CreateSub(in[1], in[0]), builder.CreateSub(in[0], in[1])));
}

Value* integer_comparison(Builder& builder, const ir::PtxInstruction& ptx, Value* a, Value* b) {
  const auto predicate = StringSwitch<std::optional<CmpInst::Predicate>>(ptx.words[1])
                             .Case("eq", CmpInst::ICMP_EQ)
                             .Case("ne", CmpInst::ICMP_NE)
                             .Cases({"lt", "lo"}, CmpInst::ICMP_ULT)
                             .Cases({"le", "ls"}, CmpInst::ICMP_ULE)
                             .Cases({"gt", "hi"}, CmpInst::ICMP_UGT)
                             .Cases({"ge", "hs"}, CmpInst::ICMP_UGE)
                             .Default(std::nullopt);
  if (!predicate) return nullptr;
  return builder.CreateICmp(has_signed_type(ptx) ? ICmpInst::getSignedPredicate(*predicate) : *predicate, a, b);
}

}  // namespace oxide::lowering::cpu
