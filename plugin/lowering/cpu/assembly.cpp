#include "lowering/cpu/assembly.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InlineAsm.h>

#include "lowering/cpu/floats.hpp"
#include "lowering/cpu/integers.hpp"
#include "lowering/cpu/intrinsics.hpp"

namespace oxide::lowering::cpu {

using namespace llvm;

namespace {

/// Hints, and waits for work that is always finished here.
constexpr std::string_view kWithoutEffect[] = {"nanosleep",
                                               "prefetch",
                                               "pmevent",
                                               "brkpt",
                                               "setmaxnreg",
                                               "griddepcontrol",
                                               "fence.proxy",
                                               "fence.mbarrier_init",
                                               "cp.async.bulk.commit_group",
                                               "cp.async.bulk.wait_group"};

class Translator {
 public:
  Translator(Builder& builder, CallInst& call) : builder_(builder), call_(call) {
    if (auto* results = dyn_cast<StructType>(call.getType())) {
      outputs_.assign(results->element_begin(), results->element_end());
    } else if (!call.getType()->isVoidTy()) {
      outputs_.push_back(call.getType());
    }
    for (const Use& argument : call.args()) registers_[numbered(outputs_.size() + argument.getOperandNo())] = argument;
    if (const auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand()))
      for (const auto& [output, constraint] : enumerate(assembly->ParseConstraints()))
        if (constraint.hasMatchingInput())
          registers_[numbered(output)] = registers_.lookup(numbered(constraint.MatchingInput));
  }

  bool run(ArrayRef<ir::PtxInstruction> program) {
    if (!all_of(program,
                [&](const ir::PtxInstruction& ptx) { return ptx.predicated ? execute_guarded(ptx) : execute(ptx); }))
      return false;
    Value* result = outputs_.empty() ? nullptr : PoisonValue::get(call_.getType());
    for (const auto [position, type] : enumerate(outputs_)) {
      Value* output = read(numbered(position), type);
      if (!output) return false;
      result = call_.getType()->isStructTy() ? builder_.CreateInsertValue(result, output, position) : output;
    }
    replace(call_, result);
    return true;
  }

 private:
  static std::string numbered(std::size_t number) { return "$" + std::to_string(number); }

  static std::string register_name(StringRef operand) {
    const std::optional<unsigned> number = ir::operand_number(operand);
    return number ? numbered(*number) : operand.str();
  }

  Type* type_named(StringRef word) {
    if (word.consume_back("x2")) {
      Type* element = type_named(word);
      return element && element->isFloatingPointTy() ? FixedVectorType::get(element, 2) : nullptr;
    }
    return StringSwitch<Type*>(word)
        .Case("pred", builder_.getInt1Ty())
        .Cases({"b8", "u8", "s8"}, builder_.getInt8Ty())
        .Cases({"b16", "u16", "s16"}, builder_.getInt16Ty())
        .Cases({"b32", "u32", "s32"}, builder_.getInt32Ty())
        .Cases({"b64", "u64", "s64"}, builder_.getInt64Ty())
        .Case("f16", builder_.getHalfTy())
        .Case("bf16", builder_.getBFloatTy())
        .Case("f32", builder_.getFloatTy())
        .Case("f64", builder_.getDoubleTy())
        .Default(nullptr);
  }

  Value* literal(StringRef text, Type* type) {
    std::uint64_t bits = 0;
    if (text.consume_front_insensitive("0f") || text.consume_front_insensitive("0d"))
      return text.getAsInteger(16, bits) ? nullptr : builder_.reinterpret(builder_.getInt64(bits), type);
    if (double real = 0; type->isFloatingPointTy())
      return text.getAsDouble(real) ? nullptr : ConstantFP::get(type, real);
    const bool negative = text.consume_front("-");
    if (text.rtrim('U').getAsInteger(0, bits)) return nullptr;
    return builder_.reinterpret(builder_.getInt64(negative ? -bits : bits), type);
  }

  /// A list such as `{low,high}` is the parts of one value, lowest first.
  Value* read(StringRef operand, Type* type) {
    if (!operand.starts_with("{")) {
      Value* value = registers_.lookup(register_name(operand));
      return value ? builder_.reinterpret(value, type) : literal(operand, type);
    }
    const std::vector<std::string> parts = ir::vector_parts(operand);
    FixedVectorType* vector = split_type(type, parts.size());
    Value* packed = vector ? PoisonValue::get(vector) : nullptr;
    for (const auto [position, part] : enumerate(parts)) {
      Value* element = packed ? read(part, vector->getElementType()) : nullptr;
      packed = element ? builder_.CreateInsertElement(packed, element, position) : nullptr;
    }
    return packed ? builder_.reinterpret(packed, type) : nullptr;
  }

  bool write(StringRef operand, Value* value) {
    if (operand.contains('|')) return false;
    if (!operand.starts_with("{")) {
      registers_[register_name(operand)] = value;
      return true;
    }
    const std::vector<std::string> parts = ir::vector_parts(operand);
    FixedVectorType* vector = split_type(value->getType(), parts.size());
    if (!vector) return false;
    for (const auto [position, part] : enumerate(parts))
      write(part, builder_.CreateExtractElement(builder_.reinterpret(value, vector), position));
    return true;
  }

  FixedVectorType* split_type(Type* whole, std::size_t parts) {
    const std::uint64_t bits = whole->getPrimitiveSizeInBits();
    return parts != 0 && bits >= parts && bits % parts == 0
               ? FixedVectorType::get(builder_.getIntNTy(bits / parts), parts)
               : nullptr;
  }

  bool execute(const ir::PtxInstruction& ptx) {
    if (any_of(kWithoutEffect, [&](std::string_view prefix) { return ptx.starts_with(prefix); })) return true;
    if (ptx.opcode() == "fence" || ptx.opcode() == "membar") return fence(ptx);
    if (ptx.starts_with("shfl.sync") && ptx.operands.size() == 5) return shuffle(ptx);
    Value* result = compute(ptx);
    return result && write(ptx.operands[0], result);
  }

  /// Computes the result regardless, and keeps the register's old value where the guard fails.
  bool execute_guarded(const ir::PtxInstruction& ptx) {
    StringRef guard = ptx.guard;
    const bool negated = guard.consume_front("!");
    Value* holds = read(guard, builder_.getInt1Ty());
    Value* result = holds && ir::is_register_arithmetic(ptx) ? compute(ptx) : nullptr;
    Value* old = result ? read(ptx.operands[0], result->getType()) : nullptr;
    return old && write(ptx.operands[0], builder_.CreateSelect(builder_.CreateXor(holds, negated), result, old));
  }

  /// Its first operand may go on to name a predicate, for whether the source lane was in range.
  bool shuffle(const ir::PtxInstruction& ptx) {
    SmallVector<Value*> in;
    for (const unsigned operand : {4, 1, 2, 3}) in.push_back(read(ptx.operands[operand], builder_.getInt32Ty()));
    if (is_contained(in, nullptr)) return false;
    using enum abi::Mode;
    const abi::Mode mode = ptx.has("up") ? Up : ptx.has("down") ? Down : ptx.has("bfly") ? Butterfly : Index;
    Value* result = builder_.request({abi::Request::Shuffle, mode}, in);
    const auto [value, in_range] = StringRef(ptx.operands[0]).split('|');
    return write(value, builder_.CreateTrunc(result, builder_.getInt32Ty())) &&
           (in_range.empty() || write(in_range, builder_.CreateLShr(result, 32)));
  }

  bool fence(const ir::PtxInstruction& ptx) {
    const AtomicOrdering ordering = ptx.has("acquire")   ? AtomicOrdering::Acquire
                                    : ptx.has("release") ? AtomicOrdering::Release
                                                         : AtomicOrdering::AcquireRelease;
    const char* scope = ptx.has("cta") ? "block" : ptx.has("cluster") ? "cluster" : "device";
    builder_.CreateFence(ordering, builder_.getContext().getOrInsertSyncScopeID(scope));
    return true;
  }

  Value* compute(const ir::PtxInstruction& ptx) {
    if (ptx.words.size() < 2 || ptx.operands.size() < 2) return nullptr;
    const std::string& opcode = ptx.opcode();
    if (opcode == "isspacep") return is_in_space(ptx.words[1], read(ptx.operands[1], builder_.getPtrTy()));
    Type* type = type_named(ptx.words.back());
    if (!type) return nullptr;
    SmallVector<Value*> in;
    for (const std::string& operand : drop_begin(ptx.operands)) in.push_back(read(operand, type));
    if (is_contained(in, nullptr)) return nullptr;

    if (opcode == "mov") return in[0];
    if (opcode == "selp" && in.size() == 3)
      return builder_.CreateSelect(read(ptx.operands[3], builder_.getInt1Ty()), in[0], in[1]);
    if (opcode == "cvt") return convert(ptx, in);
    if (opcode == "set" || opcode == "setp") return in.size() == 2 ? compare(ptx, in[0], in[1]) : nullptr;
    return type->isIntegerTy() ? integer_arithmetic(builder_, ptx, in) : float_arithmetic(builder_, ptx, in);
  }

  Value* convert(const ir::PtxInstruction& ptx, ArrayRef<Value*> in) {
    const std::string& word = ptx.words.end()[-2];
    Type* type = type_named(word);
    if (!type || in.size() != (type->isVectorTy() ? 2U : 1U)) return nullptr;
    if (!type->isVectorTy()) {
      Value* result = conversion(builder_, ptx, in[0], type);
      return result && word.starts_with('s') ? builder_.CreateSExt(result, builder_.getInt64Ty()) : result;
    }
    Value* pair = PoisonValue::get(type);
    for (const auto [position, value] : enumerate(reverse(in))) {
      Value* element = conversion(builder_, ptx, value, type->getScalarType());
      if (!element) return nullptr;
      pair = builder_.CreateInsertElement(pair, element, position);
    }
    return pair;
  }

  /// `set` gives 1.0 in a floating-point type, and all ones in an integer.
  Value* compare(const ir::PtxInstruction& ptx, Value* a, Value* b) {
    Value* holds = a->getType()->isIntegerTy() ? integer_comparison(builder_, ptx, a, b)
                                               : float_comparison(builder_, ptx.words[1], a, b);
    if (!holds || ptx.opcode() == "setp") return holds;
    Type* type = type_named(ptx.words.end()[-2]);
    if (!type) return nullptr;
    const bool is_pair = a->getType()->isVectorTy();
    if (type->isIntegerTy()) return builder_.CreateSExt(holds, is_pair ? split_type(builder_.getInt32Ty(), 2) : type);
    return type->isVectorTy() == is_pair ? builder_.CreateUIToFP(holds, type) : nullptr;
  }

  Value* is_in_space(StringRef space, Value* pointer) {
    if (!pointer) return nullptr;
    const auto between = [&](std::size_t start, Value* end) {
      return builder_.CreateAnd(builder_.CreateICmpUGE(pointer, builder_.state_pointer(start)),
                                builder_.CreateICmpULT(pointer, end));
    };
    using State = abi::ThreadState;
    Value* local = between(offsetof(State, stack_limit), builder_.state_pointer(offsetof(State, stack_end)));
    Value* shared = between(offsetof(State, shared),
                            builder_.CreatePtrAdd(builder_.state_pointer(offsetof(State, dynamic_shared)),
                                                  builder_.state_word(offsetof(State, dynamic_shared_bytes))));
    if (space == "global") return builder_.CreateNot(builder_.CreateOr(local, shared));
    return space == "local" ? local : space.starts_with("shared") ? shared : builder_.getFalse();
  }

  Builder& builder_;
  CallInst& call_;
  SmallVector<Type*> outputs_;
  StringMap<Value*> registers_;
};

}  // namespace

bool translate_assembly(Builder& builder, CallInst& call) {
  const auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand());
  if (assembly && StringRef(assembly->getConstraintString()).contains('*')) return false;
  const auto program = ir::parse_ptx(assembly ? std::string(assembly->getAsmString()) : intrinsic_as_ptx(call));
  return program && Translator(builder, call).run(*program);
}

}  // namespace oxide::lowering::cpu
