#include "prover/model/values.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/SaveAndRestore.h>

namespace oxide::prover {
namespace {

using namespace llvm;
using ir::Op;

constexpr size_t kMaxTerms = 40;
constexpr unsigned kMaxDegree = 6;

unsigned bits_of(const Value& value) { return value.getType()->getIntegerBitWidth(); }

bool is_too_wide(const Value* value) { return !value->getType()->isIntegerTy() || bits_of(*value) > 64; }

/// Keeps coefficients below 2^bits, which changes nothing modulo 2^bits.
Polynomial reduced(const Polynomial& value, unsigned bits) {
  const Int modulus = power_of_two(bits);
  return value.map_coefficients([&](const Term& term) {
    if (magnitude(term.coefficient) < modulus) return term.coefficient;
    return term.coefficient - modulus * floor_divide(term.coefficient + modulus / 2, modulus);
  });
}

}  // namespace

bool is_read_as_signed(const Value& value, unsigned depth) {
  return any_of(value.users(), [&](const User* user) {
    if (const auto* comparison = dyn_cast<ICmpInst>(user)) return comparison->isSigned();
    if (const auto* operation = dyn_cast<OverflowingBinaryOperator>(user); operation && operation->hasNoSignedWrap())
      return true;
    if (isa<PHINode, SelectInst>(user)) return depth < 2 && is_read_as_signed(*user, depth + 1);
    const unsigned opcode = Operator::getOpcode(user);
    return opcode == Instruction::SExt || opcode == Instruction::SDiv || opcode == Instruction::SRem ||
           opcode == Instruction::AShr;
  });
}

Site Values::site_of(const Value& value) const {
  const auto* instruction = dyn_cast<Instruction>(&value);
  return facts_.at(instruction ? *instruction : kernel_.task.function.getEntryBlock().front());
}

const Integer* Values::known_integer(const Value& value) const {
  const auto known = integers_.find(&value);
  return known == integers_.end() ? nullptr : &known->second;
}

Integer Values::with_range(const Polynomial& value, Interval range) const {
  return {value, range.meet(terms_.range(value))};
}

bool Values::hides_signed_arithmetic(const Value& opaque) const {
  SmallSetVector<const Value*, 16> sources;
  sources.insert(&opaque);
  for (size_t next = 0; next < sources.size(); ++next) {
    const Value* value = sources[next];
    if (!ir::is_integer_arithmetic(*value) || (next > 0 && known_integer(*value))) continue;
    if (const auto* operation = dyn_cast<OverflowingBinaryOperator>(value); operation && operation->hasNoSignedWrap())
      return true;
    sources.insert_range(cast<User>(value)->operand_values());
  }
  return false;
}

Integer Values::opaque(const Value& value, std::optional<Interval> range) {
  const unsigned bits = std::min(bits_of(value), 64U);
  const bool is_instruction = isa<Instruction>(value);
  may_overflow_ = may_overflow_ || hides_signed_arithmetic(value);
  if (!range) range = Interval::of_type(bits, is_instruction && bits > 1 && is_read_as_signed(value));
  return with_range(Polynomial::of(terms_.add({.range = *range, .origin = is_instruction ? &value : nullptr})));
}

Integer Values::select(const Formula& condition, const Integer& then, const Integer& otherwise) {
  if (condition.is_true() || condition.is_false()) return condition.is_true() ? then : otherwise;
  return with_range(terms_.choice(condition, then.value, otherwise.value), then.range.hull(otherwise.range));
}

Integer Values::integer(const Value& value) {
  if (const auto* constant = dyn_cast<ConstantInt>(&value); constant && bits_of(value) <= 64) {
    return with_range(bits_of(value) == 1 ? Int{constant->isOne()} : Int{constant->getSExtValue()});
  }
  if (isa<UndefValue>(value)) return opaque(value);
  if (const Integer* known = known_integer(value)) return *known;
  const SaveAndRestore deeper(depth_, depth_ + 1);
  Integer result = depth_ > kMaxDepth || is_too_wide(&value) ? opaque(value) : compute(value);
  if (result.value.terms().size() > kMaxTerms || result.value.degree() > kMaxDegree) result = opaque(value);
  return integers_[&value] = result;
}

Integer Values::compute(const Value& value) {
  const unsigned bits = bits_of(value);
  if (const auto* argument = dyn_cast<Argument>(&value)) {
    const manifest::Param& param = kernel_.task.kernel.params[argument->getArgNo()];
    return bits == 1 ? select(truth(value), with_range(1), with_range(0))
                     : with_range(launch_.argument(param.offset, param.size));
  }
  if (bits == 1 && isa<ICmpInst, PHINode, SelectInst, BinaryOperator, TruncInst>(value))
    return select(truth(value), with_range(1), with_range(0));
  if (const auto* cast = dyn_cast<PtrToIntOperator>(&value)) return address(*cast->getPointerOperand());
  if (const auto* phi = dyn_cast<PHINode>(&value)) {
    const Loop* loop = kernel_.control.loop(phi->getParent());
    if (loop && loop->getHeader() == phi->getParent()) return loop_variable(*phi, *loop);
    return join<Integer>(
        *phi, [&](const Value& in) { return integer(in); }, [&](const auto&... cases) { return select(cases...); });
  }
  if (const auto* choice = dyn_cast<SelectInst>(&value)) {
    const Formula condition = truth(*choice->getCondition());
    const Integer then = integer(*choice->getTrueValue());
    return select(condition, then, integer(*choice->getFalseValue()));
  }
  if (const auto* read = dyn_cast<LoadInst>(&value)) return load(*read);
  if (const auto* made = dyn_cast<CallBase>(&value)) return call(*made);
  if (!isa<Instruction, ConstantExpr>(value) || any_of(cast<User>(value).operand_values(), is_too_wide))
    return opaque(value);
  if (const auto* operation = dyn_cast<BinaryOperator>(&value)) {
    if (operation->isShift()) return shift(*operation);
    if (operation->isBitwiseLogicOp()) return bitwise(*operation);
    return operation->isIntDivRem() ? division(*operation) : arithmetic(*operation);
  }
  const unsigned opcode = Operator::getOpcode(&value);
  if (opcode == Instruction::ZExt || opcode == Instruction::SExt)
    return exact(*cast<User>(value).getOperand(0), opcode == Instruction::SExt, site_of(value));
  if (opcode != Instruction::Trunc) return opaque(value);
  const Integer wide = integer(*cast<User>(value).getOperand(0));
  const Polynomial narrow = reduced(wide.value, bits);
  return narrow == wide.value ? wide : with_range(narrow);
}

Integer Values::arithmetic(const BinaryOperator& operation) {
  const Site site = site_of(operation);
  const unsigned bits = bits_of(operation);
  const bool is_signed = operation.hasNoSignedWrap();
  const auto operand = [&](unsigned i) {
    return is_signed ? exact(*operation.getOperand(i), true, site) : integer(*operation.getOperand(i));
  };
  const Integer a = operand(0);
  const Integer b = operand(1);
  Integer result;
  try {
    if (operation.getOpcode() == Instruction::Mul) {
      result = with_range(a.value * b.value, a.range * b.range);
    } else if (operation.getOpcode() == Instruction::Add) {
      result = with_range(terms_.with_digits_joined(a.value + b.value), a.range + b.range);
    } else {
      result = with_range(terms_.as_remainder(a.value - b.value), a.range + -b.range);
    }
  } catch (const TooComplex&) {
    return opaque(operation);
  }
  const Interval type = Interval::of_type(bits, true);
  if (is_signed && kernel_.is_plain() && !result.range.meet(type).is_empty())
    return {result.value, result.range.meet(type)};
  if (is_signed) {
    const auto fitted = try_fit(result, bits, true, site, Hope::Firm);
    may_overflow_ |= !fitted || fitted->value != result.value;
    if (fitted) return *fitted;
  }
  const Polynomial narrow = reduced(result.value, bits);
  return narrow == result.value ? result : with_range(narrow);
}

Integer Values::division(const BinaryOperator& operation) {
  const Site site = site_of(operation);
  const bool is_signed = operation.getOpcode() == Instruction::SDiv || operation.getOpcode() == Instruction::SRem;
  // The low bits are the same whether or not the dividend has wrapped.
  if (const auto* modulus = dyn_cast<ConstantInt>(operation.getOperand(1));
      modulus && operation.getOpcode() == Instruction::URem && modulus->getValue().isPowerOf2()) {
    return with_range(terms_.remainder(integer(*operation.getOperand(0)).value, Int{modulus->getZExtValue()}));
  }
  const Integer dividend = exact(*operation.getOperand(0), is_signed, site);
  const Integer divisor = exact(*operation.getOperand(1), is_signed, site);
  const Formula is_defined = differ(divisor.value, 0);
  if (divisor.range.contains(0) && !facts_.proves(site, is_defined, Effort::Quick) &&
      !assumptions_.require(site, is_defined, "the kernel divides by it", true)) {
    return opaque(operation);
  }
  const bool is_non_negative =
      dividend.range.low >= 0 || facts_.proves(site, at_most(0, dividend.value), Effort::Quick);
  const bool is_of_launch =
      terms_.all_roots(dividend.value.atoms(), [&](AtomId root) { return terms_[root].kind == AtomKind::Input; });
  // Contracts round towards zero, and what they say of a quotient should be about the same atom.
  const Rounding rounding = is_non_negative && !is_of_launch ? Rounding::Euclidean : Rounding::TowardsZero;
  const auto [quotient, remainder] = terms_.divide(dividend.value, divisor.value, rounding);
  const Interval towards_zero{is_non_negative ? 0 : std::min<Int>(dividend.range.low, 0),
                              std::max<Int>(dividend.range.high, 0)};
  if (operation.getOpcode() == Instruction::URem || operation.getOpcode() == Instruction::SRem) {
    const Int largest = std::max(magnitude(divisor.range.low), magnitude(divisor.range.high)) - 1;
    return with_range(remainder, towards_zero.meet({-largest, largest}));
  }
  if (divisor.range.low < 0) {
    return with_range(quotient,
                      towards_zero.hull(-towards_zero)
                          .meet(kernel_.is_plain() ? Interval::of_type(bits_of(operation), true) : Interval{}));
  }
  const Int least = std::max<Int>(divisor.range.low, 1);
  return with_range(quotient, {towards_zero.low / least, towards_zero.high / least});
}

Integer Values::load(const LoadInst& load) {
  const unsigned bits = bits_of(load);
  if (const auto offset = parameter_offset(*load.getPointerOperand()); offset && bits % 8 == 0) {
    return with_range(launch_.argument(*offset, bits / 8));
  }
  const auto origins = kernel_.objects.origins(*load.getPointerOperand());
  if (!load.isSimple() || origins.size() != 1 || kernel_.objects[origins.front()].is_written) return opaque(load);
  const Pointer source = pointer(*load.getPointerOperand());
  if (source.size() != 1 || source.front().object != origins.front()) return opaque(load);
  if (const auto entry = table_entry(load, source.front())) return *entry;
  return with_range(terms_.function({.range = Interval::of_type(bits, is_read_as_signed(load)),
                                     .name = std::to_string(origins.front()),
                                     .operands = {source.front().offset},
                                     .is_callers_data = true}));
}

Integer Values::call(const CallBase& call) {
  const ir::Operation operation = kernel_.operation(call);
  const Site site = site_of(call);
  switch (operation.op) {
    case Op::ThreadIndex:
      return with_range(launch_.thread_index[operation.dimension]);
    case Op::BlockIndex:
      return with_range(launch_.block_index[operation.dimension]);
    case Op::BlockSize:
      return with_range(launch_.block_size[operation.dimension]);
    case Op::GridSize:
      return with_range(launch_.grid_size[operation.dimension]);
    case Op::LaneIndex:
      return with_range(terms_.remainder(launch_.flat_thread(), kWarpSize));
    case Op::ClusterRank:
      return with_range(launch_.cluster_rank());
    case Op::ClusterSize:
      return with_range(launch_.cluster_blocks());
    case Op::DynamicSharedBytes:
      return with_range(launch_.shared_bytes);
    case Op::BlockVote:
      return opaque(call, Interval{0, bits_of(call) == 1 ? 1 : kMaxBlockThreads});
    case Op::Shuffle: {
      // Broadcasting the warp's own number, as is done to tell the compiler that it is uniform, changes nothing.
      const Integer source = integer(*call.getArgOperand(1));
      const auto* mask = dyn_cast<ConstantInt>(call.getArgOperand(0));
      const bool is_warp = source.value == terms_.quotient(launch_.flat_thread(), kWarpSize);
      return is_warp && launch_.has_whole_warps() && mask && mask->isMinusOne() ? source : opaque(call);
    }
    default:
      break;
  }
  if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(&call)) {
    const Integer a = exact(*extreme->getLHS(), extreme->isSigned(), site);
    const Integer b = exact(*extreme->getRHS(), extreme->isSigned(), site);
    if (extreme->isMin())
      return with_range(terms_.choice(at_most(a.value, b.value), a.value, b.value),
                        {std::min(a.range.low, b.range.low), std::min(a.range.high, b.range.high)});
    return with_range(terms_.choice(at_most(b.value, a.value), a.value, b.value),
                      {std::max(a.range.low, b.range.low), std::max(a.range.high, b.range.high)});
  }
  if (call.getIntrinsicID() == Intrinsic::abs) {
    const Integer a = exact(*call.getArgOperand(0), true, site);
    return with_range(terms_.choice(at_most(0, a.value), a.value, -a.value), {0, std::max(-a.range.low, a.range.high)});
  }
  const StringRef name = call.getCalledOperand()->getName();
  if (name == "__nv_mul24" || name == "__nv_umul24") {
    const Integer a = fit(integer(*call.getArgOperand(0)), 24, name == "__nv_mul24", site);
    const Integer b = fit(integer(*call.getArgOperand(1)), 24, name == "__nv_mul24", site);
    return with_range(a.value * b.value, a.range * b.range);
  }
  const auto is_named = [&](StringRef start) { return name.starts_with(start); };
  if (any_of(std::array<StringRef, 6>{"llvm.ctpop.", "llvm.ctlz.", "llvm.cttz.", "__nv_popc", "__nv_clz", "__nv_ffs"},
             is_named)) {
    return opaque(call, Interval{0, bits_of(*call.getArgOperand(0))});
  }
  return opaque(call);
}

}  // namespace oxide::prover
