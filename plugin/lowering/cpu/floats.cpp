#include "lowering/cpu/floats.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Module.h>

namespace oxide::lowering::cpu {

using namespace llvm;
using abi::Rounding;

namespace {

Rounding rounding_of(const ir::PtxInstruction& ptx) {
  return ptx.has("rz")   ? Rounding::Zero
         : ptx.has("rm") ? Rounding::Down
         : ptx.has("rp") ? Rounding::Up
                         : Rounding::Nearest;
}

/// Rounds to nearest, and steps to the neighbour if that went the wrong way.
Value* narrowed(IRBuilder<>& builder, Value* wide, Type* type, Rounding direction) {
  Value* nearest = builder.CreateFPTrunc(wide, type);
  if (direction == Rounding::Nearest) return nearest;
  Value* back = builder.CreateFPExt(nearest, wide->getType());
  Value* negative = builder.CreateFCmpOLT(wide, ConstantFP::getZero(wide->getType()));
  Value* down =
      direction == Rounding::Zero ? builder.CreateNot(negative) : builder.getInt1(direction == Rounding::Down);
  Value* wrong = builder.CreateSelect(down, builder.CreateFCmpOGT(back, wide), builder.CreateFCmpOLT(back, wide));
  Type* bits = builder.getIntNTy(type->getScalarSizeInBits());
  Value* step = builder.CreateSelect(builder.CreateICmpEQ(down, negative), ConstantInt::get(bits, 1),
                                     Constant::getAllOnesValue(bits));
  Value* neighbour = builder.CreateBitCast(builder.CreateAdd(builder.CreateBitCast(nearest, bits), step), type);
  return builder.CreateSelect(wrong, neighbour, nearest);
}

Value* clamped(Builder& builder, const ir::PtxInstruction& ptx, Value* value) {
  Type* type = value->getType();
  if (ptx.has("relu")) return builder.CreateMaximum(value, ConstantFP::getZero(type));
  if (!ptx.has("sat")) return value;
  return builder.CreateMinNum(builder.CreateMaxNum(value, ConstantFP::getZero(type)), ConstantFP::get(type, 1));
}

Value* directed_arithmetic(Builder& builder, const ir::PtxInstruction& ptx, ArrayRef<Value*> in) {
  using abi::Rounded;
  Type* type = in[0]->getType();
  if (!type->isFloatTy() && !type->isDoubleTy()) return nullptr;
  const auto ask = [&](Rounded operation, Value* a, Value* b, Value* c) {
    const auto number = [&](auto value) { return builder.getInt32(static_cast<std::uint32_t>(value)); };
    return builder.reinterpret(builder.request({abi::Request::Round}, {number(operation), number(rounding_of(ptx)),
                                                                       number(type->isDoubleTy()), a, b, c}),
                               type);
  };
  const std::string& opcode = ptx.opcode();
  Value* one = ConstantFP::get(type, 1);
  if (in.size() == 1 && opcode == "sqrt") return ask(Rounded::SquareRoot, in[0], one, one);
  if (in.size() == 1 && opcode == "rcp") return ask(Rounded::Divide, one, in[0], one);
  if (in.size() == 3 && (opcode == "fma" || opcode == "mad"))
    return ask(Rounded::FusedMultiplyAdd, in[0], in[1], in[2]);
  if (in.size() != 2) return nullptr;
  if (opcode == "div") return ask(Rounded::Divide, in[0], in[1], one);
  if (opcode == "add") return ask(Rounded::FusedMultiplyAdd, in[0], one, in[1]);
  if (opcode == "sub") return ask(Rounded::FusedMultiplyAdd, in[0], one, builder.CreateFNeg(in[1]));
  if (opcode != "mul") return nullptr;
  Value* zero = builder.CreateCopySign(ConstantFP::getZero(type), builder.CreateFMul(in[0], in[1]));
  return ask(Rounded::FusedMultiplyAdd, in[0], in[1], zero);
}

Value* unary_float(Builder& builder, StringRef opcode, Value* value) {
  Value* one = ConstantFP::get(value->getType(), 1);
  if (opcode == "neg") return builder.CreateFNeg(value);
  if (opcode == "rcp") return builder.CreateFDiv(one, value);
  if (opcode == "rsqrt") return builder.CreateFDiv(one, unary_float(builder, "sqrt", value));
  const Intrinsic::ID id = StringSwitch<Intrinsic::ID>(opcode)
                               .Case("abs", Intrinsic::fabs)
                               .Case("sqrt", Intrinsic::sqrt)
                               .Case("ex2", Intrinsic::exp2)
                               .Case("lg2", Intrinsic::log2)
                               .Case("sin", Intrinsic::sin)
                               .Case("cos", Intrinsic::cos)
                               .Case("tanh", Intrinsic::tanh)
                               .Default(Intrinsic::not_intrinsic);
  return id == Intrinsic::not_intrinsic ? nullptr : builder.CreateUnaryIntrinsic(id, value);
}

Value* nearest_arithmetic(Builder& builder, const ir::PtxInstruction& ptx, ArrayRef<Value*> in) {
  const std::string& opcode = ptx.opcode();
  if (in.size() == 1) return unary_float(builder, opcode, in[0]);
  if (in.size() == 3 && (opcode == "fma" || opcode == "mad")) return builder.CreateFMA(in[0], in[1], in[2]);
  if (in.size() != 2 || ptx.has("xorsign")) return nullptr;
  if (opcode == "add") return builder.CreateFAdd(in[0], in[1]);
  if (opcode == "sub") return builder.CreateFSub(in[0], in[1]);
  if (opcode == "mul") return builder.CreateFMul(in[0], in[1]);
  if (opcode == "div") return builder.CreateFDiv(in[0], in[1]);
  if (opcode == "copysign") return builder.CreateCopySign(in[1], in[0]);
  if (opcode == "min") return ptx.has("NaN") ? builder.CreateMinimum(in[0], in[1]) : builder.CreateMinNum(in[0], in[1]);
  if (opcode == "max") return ptx.has("NaN") ? builder.CreateMaximum(in[0], in[1]) : builder.CreateMaxNum(in[0], in[1]);
  return nullptr;
}

Value* rounded_to_integer(Builder& builder, const ir::PtxInstruction& ptx, Value* value) {
  constexpr std::pair<const char*, Intrinsic::ID> kModes[] = {
      {"rni", Intrinsic::roundeven}, {"rzi", Intrinsic::trunc}, {"rmi", Intrinsic::floor}, {"rpi", Intrinsic::ceil}};
  for (const auto& [word, id] : kModes)
    if (ptx.has(word)) return builder.CreateUnaryIntrinsic(id, value);
  return value;
}

Function* define_bfloat_conversion(Module& module, StringRef name, Type* source,
                                   function_ref<Value*(IRBuilder<>&, Value*)> convert) {
  Function* function = Function::Create(FunctionType::get(Type::getBFloatTy(module.getContext()), {source}, false),
                                        GlobalValue::WeakAnyLinkage, name, module);
  function->setVisibility(GlobalValue::HiddenVisibility);
  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", function));
  builder.CreateRet(convert(builder, function->getArg(0)));
  return function;
}

}  // namespace

Value* float_arithmetic(Builder& builder, const ir::PtxInstruction& ptx, ArrayRef<Value*> operands) {
  Value* result = rounding_of(ptx) == Rounding::Nearest ? nearest_arithmetic(builder, ptx, operands)
                                                        : directed_arithmetic(builder, ptx, operands);
  return result ? clamped(builder, ptx, result) : nullptr;
}

Value* float_comparison(Builder& builder, StringRef relation, Value* a, Value* b) {
  const std::string name = relation == "num"      ? "ord"
                           : relation == "nan"    ? "uno"
                           : relation.size() == 3 ? "u" + relation.drop_back().str()
                                                  : "o" + relation.str();
  for (const CmpInst::Predicate predicate : CmpInst::FCmpPredicates())
    if (CmpInst::getPredicateName(predicate) == name) return builder.CreateFCmp(predicate, a, b);
  return nullptr;
}

Value* conversion(Builder& builder, const ir::PtxInstruction& ptx, Value* value, Type* type) {
  const bool from_signed = ptx.words.back().starts_with('s'), to_signed = ptx.words.end()[-2].starts_with('s');
  const Rounding direction = rounding_of(ptx);
  if (type->isVectorTy() || value->getType()->isVectorTy() || ptx.has("satfinite")) return nullptr;

  if (value->getType()->isIntegerTy()) {
    if (type->isIntegerTy()) return ptx.has("sat") ? nullptr : builder.CreateIntCast(value, type, from_signed);
    const bool is_long = value->getType()->isIntegerTy(64);
    if (is_long && type->isBFloatTy() && direction != Rounding::Nearest) return nullptr;
    Type* exact = direction == Rounding::Nearest ? type
                  : is_long                      ? Type::getFP128Ty(builder.getContext())
                                                 : builder.getDoubleTy();
    value = from_signed ? builder.CreateSIToFP(value, exact) : builder.CreateUIToFP(value, exact);
  } else if (value->getType()->getScalarSizeInBits() == 16) {
    value = builder.CreateFPExt(value, builder.getFloatTy());
  }

  value = rounded_to_integer(builder, ptx, value);
  if (type->isIntegerTy())
    return builder.CreateIntrinsic(type, to_signed ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, {value});
  const bool narrows = type->getScalarSizeInBits() < value->getType()->getScalarSizeInBits();
  return clamped(builder, ptx, narrows ? narrowed(builder, value, type, direction) : builder.CreateFPExt(value, type));
}

void define_bfloat_conversions(Module& module) {
  LLVMContext& context = module.getContext();
  Function* from_float = define_bfloat_conversion(
      module, "__truncsfbf2", Type::getFloatTy(context), [](IRBuilder<>& builder, Value* value) {
        Value* bits = builder.CreateBitCast(value, builder.getInt32Ty());
        Value* half_to_even =
            builder.CreateAdd(builder.CreateAnd(builder.CreateLShr(bits, 16), 1), builder.getInt32(0x7fff));
        Value* rounded =
            builder.CreateTrunc(builder.CreateLShr(builder.CreateAdd(bits, half_to_even), 16), builder.getInt16Ty());
        return builder.CreateBitCast(
            builder.CreateSelect(builder.CreateFCmpUNO(value, value), builder.getInt16(0x7fff), rounded),
            builder.getBFloatTy());
      });
  // Going through the odd one of the two nearest floats rounds only once.
  define_bfloat_conversion(module, "__truncdfbf2", Type::getDoubleTy(context), [&](IRBuilder<>& builder, Value* value) {
    Value* truncated = narrowed(builder, value, builder.getFloatTy(), Rounding::Zero);
    Value* inexact = builder.CreateFCmpONE(builder.CreateFPExt(truncated, value->getType()), value);
    Value* odd = builder.CreateOr(builder.CreateBitCast(truncated, builder.getInt32Ty()),
                                  builder.CreateZExt(inexact, builder.getInt32Ty()));
    return builder.CreateCall(from_float, {builder.CreateBitCast(odd, builder.getFloatTy())});
  });
}

}  // namespace oxide::lowering::cpu
