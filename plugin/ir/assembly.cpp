#include "ir/assembly.hpp"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/NVPTXAddrSpace.h>

#include "ir/builder.hpp"
#include "ir/ptx.hpp"

namespace oxide::ir {
namespace {

using namespace llvm;

constexpr const char* kStale = "oxide.stale";

/// Lifting may stop half way, and so builds nothing with an effect before every operand is known.
class Lifter {
 public:
  Lifter(CallBase& call, const PtxInstruction& ptx) : call_(call), ptx_(ptx), build_(call) {
    if (auto* results = dyn_cast<StructType>(call.getType())) {
      output_types_.assign(results->element_begin(), results->element_end());
    } else if (!call.getType()->isVoidTy()) {
      output_types_.push_back(call.getType());
    }
    outputs_.resize(output_types_.size());
  }

  void run() {
    if (!lift()) return;
    Value* result = outputs_.empty() ? nullptr : outputs_.front();
    if (call_.getType()->isStructTy()) {
      result = PoisonValue::get(call_.getType());
      for (unsigned i = 0; i < outputs_.size(); ++i) result = build_.CreateInsertValue(result, outputs_[i], i);
    }
    build_.replace(result);
  }

 private:
  bool lift() {
    const std::string& opcode = ptx_.opcode();
    if (opcode == "ld") return load();
    if (opcode == "st") return store();
    if (opcode == "atom" || opcode == "red") return update();
    if (opcode == "mov") return move();
    if (opcode == "cvta") return convert_address();
    if (opcode == "shfl") return shuffle();
    if (opcode == "bar" || opcode == "barrier") return barrier();
    if (opcode == "activemask") return writes_all(0) && define(0, intrinsic("activemask", {}));
    if (ptx_.starts_with("cp.async")) return copy_async();
    return false;
  }

  size_t count() const { return ptx_.operands.size(); }

  Value* convert(Value* value, Type* type) {
    if (!value || value->getType() == type) return value;
    if (value->getType()->isPointerTy() && type->isPointerTy()) return build_.CreateAddrSpaceCast(value, type);
    const auto as_integer = [&](Type* of) { return build_.getIntNTy(call_.getDataLayout().getTypeSizeInBits(of)); };
    value = build_.CreateBitOrPointerCast(value, as_integer(value->getType()));
    const bool is_signed = ptx_.words.back().starts_with('s');
    return build_.CreateBitOrPointerCast(build_.CreateIntCast(value, as_integer(type), is_signed), type);
  }

  Value* input(StringRef text) {
    if (int64_t literal = 0; !text.getAsInteger(0, literal)) return build_.getInt64(literal);
    const auto number = operand_number(text);
    if (!number || *number < outputs_.size() || *number - outputs_.size() >= call_.arg_size()) return nullptr;
    return call_.getArgOperand(*number - outputs_.size());
  }

  Value* input(size_t position, Type* type) {
    return position < count() ? convert(input(ptx_.operands[position]), type) : nullptr;
  }

  /// Whether this operand names each of the call's results once.
  bool writes_all(size_t position) const {
    if (position >= count()) return false;
    const auto parts = vector_parts(ptx_.operands[position]);
    for (unsigned i = 0; i < parts.size(); ++i) {
      if (operand_number(parts[i]) != i) return false;
    }
    return parts.size() == outputs_.size();
  }

  bool define(unsigned output, Value* value) {
    outputs_[output] = convert(value, output_types_[output]);
    return value != nullptr;
  }

  Value* intrinsic(const Twine& name, ArrayRef<Value*> arguments) {
    const Intrinsic::ID id = Intrinsic::lookupIntrinsicID(("llvm.nvvm." + name).str());
    if (id == Intrinsic::not_intrinsic || Intrinsic::isOverloaded(id) || is_contained(arguments, nullptr))
      return nullptr;
    Function* callee = Intrinsic::getOrInsertDeclaration(call_.getModule(), id);
    if (callee->arg_size() != arguments.size()) return nullptr;
    SmallVector<Value*> converted;
    for (auto [argument, parameter] : zip(arguments, callee->args())) {
      converted.push_back(convert(argument, parameter.getType()));
    }
    return build_.CreateCall(callee, converted);
  }

  Value* pointer_in(Value* address, bool shared) {
    if (address->getType()->isPointerTy()) return convert(address, build_.getPtrTy());
    if (auto* source = dyn_cast<PtrToIntOperator>(address))
      return convert(source->getPointerOperand(), build_.getPtrTy());
    return convert(build_.CreateIntToPtr(address, build_.getPtrTy(shared ? NVPTXAS::ADDRESS_SPACE_SHARED
                                                                         : NVPTXAS::ADDRESS_SPACE_GENERIC)),
                   build_.getPtrTy());
  }

  Value* address(size_t position, bool shared) {
    if (position >= count()) return nullptr;
    StringRef text = ptx_.operands[position];
    if (!text.consume_front("[") || !text.consume_back("]")) return nullptr;
    const auto [base_text, offset_text] = text.split('+');
    Value* base = input(base_text);
    Value* offset = offset_text.empty() ? build_.getInt64(0) : input(offset_text);
    if (!base || !offset || !offset->getType()->isIntegerTy()) return nullptr;
    return build_.CreatePtrAdd(pointer_in(base, shared), offset);
  }

  Value* address(size_t position) {
    if (ptx_.has("shared::cluster") || ptx_.has("async") || ptx_.has("param")) return nullptr;
    return address(position, ptx_.has("shared") || ptx_.has("shared::cta"));
  }

  Type* element_type() {
    const StringRef word = ptx_.words.back();
    if (word == "f16x2") return FixedVectorType::get(build_.getHalfTy(), 2);
    if (word == "bf16x2") return FixedVectorType::get(build_.getBFloatTy(), 2);
    if (word == "f16") return build_.getHalfTy();
    if (word == "bf16") return build_.getBFloatTy();
    if (word == "f32") return build_.getFloatTy();
    if (word == "f64") return build_.getDoubleTy();
    unsigned bits = 0;
    if (word.empty() || !StringRef("bus").contains(word.front()) || word.drop_front().getAsInteger(10, bits))
      return nullptr;
    return bits >= 8 && bits <= 128 && isPowerOf2_32(bits) ? build_.getIntNTy(bits) : nullptr;
  }

  Align size_of(Type* type) const { return Align(PowerOf2Ceil(call_.getDataLayout().getTypeStoreSize(type))); }

  AtomicOrdering ordering(AtomicOrdering otherwise) const {
    if (ptx_.has("acquire")) return AtomicOrdering::Acquire;
    if (ptx_.has("release")) return AtomicOrdering::Release;
    if (ptx_.has("acq_rel")) return AtomicOrdering::AcquireRelease;
    return ptx_.has("relaxed") ? AtomicOrdering::Monotonic : otherwise;
  }

  SyncScope::ID scope() {
    if (ptx_.has("sys")) return SyncScope::System;
    return build_.getContext().getOrInsertSyncScopeID(ptx_.has("cta")       ? "block"
                                                      : ptx_.has("cluster") ? "cluster"
                                                                            : "device");
  }

  template <typename Access>
  void set_ordering(Access* access, Type* type) {
    const AtomicOrdering order = ordering(AtomicOrdering::NotAtomic);
    if (order != AtomicOrdering::NotAtomic && !type->isVectorTy()) access->setAtomic(order, scope());
  }

  bool load() {
    Type* element = element_type();
    Value* pointer = address(1);
    if (!element || element->isVectorTy() || !pointer || !writes_all(0)) return false;
    const unsigned lanes = outputs_.size();
    Type* type = lanes == 1 ? element : FixedVectorType::get(element, lanes);
    LoadInst* loaded = build_.CreateAlignedLoad(type, pointer, size_of(type), ptx_.has("volatile"));
    set_ordering(loaded, type);
    if (ptx_.has("nc")) loaded->setMetadata(kStale, MDNode::get(loaded->getContext(), {}));
    for (unsigned i = 0; i < lanes; ++i) define(i, lanes == 1 ? loaded : build_.CreateExtractElement(loaded, i));
    return true;
  }

  bool store() {
    Type* element = element_type();
    Value* pointer = address(0);
    if (!element || element->isVectorTy() || !pointer || count() < 2 || !outputs_.empty()) return false;
    const auto parts = vector_parts(ptx_.operands[1]);
    if (parts.empty()) return false;
    Value* stored = PoisonValue::get(FixedVectorType::get(element, parts.size()));
    for (unsigned i = 0; i < parts.size(); ++i) {
      Value* part = convert(input(parts[i]), element);
      if (!part) return false;
      stored = parts.size() == 1 ? part : build_.CreateInsertElement(stored, part, i);
    }
    Type* type = stored->getType();
    set_ordering(build_.CreateAlignedStore(stored, pointer, size_of(type), ptx_.has("volatile")), type);
    return true;
  }

  AtomicRMWInst::BinOp update_kind(const Type& type) const {
    using Rmw = AtomicRMWInst;
    if (type.isFPOrFPVectorTy()) return ptx_.has("add") ? Rmw::FAdd : Rmw::BAD_BINOP;
    const bool is_signed = ptx_.words.back().starts_with('s');
    const std::pair<const char*, Rmw::BinOp> kinds[] = {{"add", Rmw::Add},
                                                        {"and", Rmw::And},
                                                        {"or", Rmw::Or},
                                                        {"xor", Rmw::Xor},
                                                        {"exch", Rmw::Xchg},
                                                        {"inc", Rmw::UIncWrap},
                                                        {"dec", Rmw::UDecWrap},
                                                        {"min", is_signed ? Rmw::Min : Rmw::UMin},
                                                        {"max", is_signed ? Rmw::Max : Rmw::UMax}};
    for (const auto& [word, kind] : kinds) {
      if (ptx_.has(word)) return kind;
    }
    return Rmw::BAD_BINOP;
  }

  bool update() {
    const bool returns = ptx_.opcode() == "atom";
    const size_t first = returns ? 1 : 0;
    Type* type = element_type();
    Value* pointer = address(first);
    if (!type || !pointer || count() < first + 2 || (returns ? !writes_all(0) : !outputs_.empty())) return false;
    const AtomicOrdering order = ordering(AtomicOrdering::Monotonic);
    SmallVector<Value*> values;
    for (const std::string& part : vector_parts(ptx_.operands[first + 1])) values.push_back(convert(input(part), type));
    if (is_contained(values, nullptr) || (returns && values.size() != outputs_.size())) return false;
    if (ptx_.has("cas")) {
      Value* desired = input(first + 2, type);
      return returns && desired && values.size() == 1 && type->isIntegerTy() &&
             define(0, build_.compare_exchange(pointer, values[0], desired, order, scope()));
    }
    const AtomicRMWInst::BinOp kind = update_kind(*type);
    if (kind == AtomicRMWInst::BAD_BINOP) return false;
    for (unsigned i = 0; i < values.size(); ++i) {
      Value* old =
          build_.CreateAtomicRMW(kind, build_.CreateConstGEP1_32(type, pointer, i), values[i], {}, order, scope());
      if (returns) define(i, old);
    }
    return true;
  }

  bool move() {
    if (count() != 2 || outputs_.size() != 1 || !writes_all(0)) return false;
    StringRef source = ptx_.operands[1];
    if (!source.consume_front("%")) return define(0, input(source));
    std::string name = source.ltrim('%').str();
    if (Value* read = intrinsic("read.ptx.sreg." + name, {})) return define(0, read);
    std::ranges::replace(name, '_', '.');
    return define(0, intrinsic("read.ptx.sreg." + name, {}));
  }

  bool convert_address() {
    if (count() != 2 || outputs_.size() != 1 || !writes_all(0) || ptx_.has("shared::cluster")) return false;
    Value* source = input(ptx_.operands[1]);
    const bool shared = ptx_.has("shared") || ptx_.has("shared::cta");
    if (!source || (!shared && !ptx_.has("global"))) return false;
    const bool narrows = shared && ptx_.has("to");
    return define(0,
                  convert(pointer_in(source, shared && !narrows),
                          build_.getPtrTy(narrows ? NVPTXAS::ADDRESS_SPACE_SHARED : NVPTXAS::ADDRESS_SPACE_GENERIC)));
  }

  bool shuffle() {
    if (!ptx_.has("sync") || ptx_.words.size() != 4 || count() != 5 || outputs_.size() != 1 || !writes_all(0))
      return false;
    Type* word = build_.getInt32Ty();
    return define(0, intrinsic("shfl.sync." + ptx_.words[2] + ".i32",
                               {input(4, word), input(1, word), input(2, word), input(3, word)}));
  }

  bool barrier() {
    if (!outputs_.empty() || ptx_.has("cluster") || ptx_.has("red")) return false;
    Type* word = build_.getInt32Ty();
    if (ptx_.has("warp")) return intrinsic("bar.warp.sync", {input(0, word)});
    if (count() == 1) return ptx_.has("sync") && intrinsic("barrier.cta.sync.aligned.all", {input(0, word)});
    return intrinsic(ptx_.has("arrive") ? "barrier.cta.arrive.count" : "barrier.cta.sync.count",
                     {input(0, word), input(1, word)});
  }

  bool copy_async() {
    Type* word = build_.getInt32Ty();
    if (!outputs_.empty()) return false;
    if (ptx_.starts_with("cp.async.commit_group")) return intrinsic("cp.async.commit.group", {});
    if (ptx_.starts_with("cp.async.wait_all")) return intrinsic("cp.async.wait.all", {});
    if (ptx_.starts_with("cp.async.wait_group")) {
      return isa_and_nonnull<ConstantInt>(input(0, word)) && intrinsic("cp.async.wait.group", {input(0, word)});
    }
    const auto* bytes = dyn_cast_or_null<ConstantInt>(input(2, word));
    if (!bytes || !(ptx_.has("ca") || ptx_.has("cg"))) return false;
    const std::string name = "cp.async.ca.shared.global." + std::to_string(bytes->getZExtValue());
    if (count() == 3 || ptx_.has("L2::cache_hint")) return intrinsic(name, {address(0, true), address(1, false)});
    return intrinsic(name + ".s", {address(0, true), address(1, false), input(3, word)});
  }

  CallBase& call_;
  const PtxInstruction& ptx_;
  Replacer build_;
  SmallVector<Type*> output_types_;
  SmallVector<Value*> outputs_;
};

/// The usual way to get a 32-bit shared address: `cvta.to.shared.u64 t, $1; cvt.u32.u64 $0, t;`.
bool is_shared_address(const std::vector<PtxInstruction>& ptx) {
  return ptx.size() == 2 && ptx[0].starts_with("cvta.to.shared") && ptx[1].starts_with("cvt.u32.u64") &&
         !ptx[1].predicated && ptx[0].operands.size() == 2 && ptx[1].operands.size() == 2 &&
         ptx[0].operands[0] == ptx[1].operands[1];
}

}  // namespace

void lift_assembly(CallBase& call) {
  const auto& assembly = cast<InlineAsm>(*call.getCalledOperand());
  auto ptx = parse_ptx(assembly.getAsmString());
  if (!ptx || StringRef(assembly.getConstraintString()).contains('*')) return;
  if (is_shared_address(*ptx)) {
    ptx->front().operands[0] = ptx->back().operands[0];
    ptx->pop_back();
  }
  if (ptx->size() == 1 && !ptx->front().predicated) Lifter(call, ptx->front()).run();
}

bool may_be_stale(const LoadInst& load) {
  return load.hasMetadata(LLVMContext::MD_invariant_load) || load.hasMetadata(kStale);
}

}  // namespace oxide::ir
