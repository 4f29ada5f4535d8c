// Comparisons, and the conditions under which edges are taken and blocks are reached.
#include <llvm/Support/SaveAndRestore.h>

#include "prover/model/values.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;

constexpr size_t kMaxConditionSize = 64;

Formula relation(CmpInst::Predicate predicate, const Polynomial& a, const Polynomial& b) {
  if (ICmpInst::isEquality(predicate)) return predicate == CmpInst::ICMP_EQ ? equal(a, b) : differ(a, b);
  if (ICmpInst::isLT(predicate)) return less(a, b);
  if (ICmpInst::isLE(predicate)) return at_most(a, b);
  return ICmpInst::isGT(predicate) ? less(b, a) : at_most(b, a);
}

}  // namespace

const Formula* Values::known_truth(const Value& value) const {
  const auto known = truths_.find(&value);
  return known == truths_.end() ? nullptr : &known->second;
}

Formula Values::truth(const Value& value) {
  if (const auto* constant = dyn_cast<ConstantInt>(&value)) return constant->isOne();
  if (const Formula* known = known_truth(value)) return *known;
  const SaveAndRestore deeper(depth_, depth_ + 1);
  Formula result = depth_ > kMaxDepth ? less(0, opaque(value).value) : compute_truth(value);
  if (result.size() > kMaxConditionSize) result = less(0, opaque(value).value);
  return isa<UndefValue>(value) ? result : truths_[&value] = result;
}

Formula Values::compute_truth(const Value& value) {
  const auto either = [](const Formula& condition, const Formula& then, const Formula& otherwise) {
    if (then.is_true() || otherwise.is_true()) return then.is_true() ? condition || otherwise : !condition || then;
    return (condition && then) || (!condition && otherwise);
  };
  if (const auto* argument = dyn_cast<Argument>(&value)) {
    // A `bool` is passed as a byte that holds 0 or 1.
    const Polynomial byte = launch_.argument(kernel_.task.kernel.params[argument->getArgNo()].offset, 1);
    return less(0, byte);
  }
  if (const auto* comparison = dyn_cast<ICmpInst>(&value)) return compare(*comparison);
  if (const auto* phi = dyn_cast<PHINode>(&value)) {
    const Loop* loop = kernel_.control.loop(phi->getParent());
    if (loop && loop->getHeader() == phi->getParent()) return less(0, opaque(value).value);
    return join<Formula>(*phi, [&](const Value& in) { return truth(in); }, either);
  }
  if (const auto* test = dyn_cast<CallBase>(&value)) {
    if (const auto holds = lies_in_space(*test)) return *holds;
  }
  if (isa<TruncInst>(value))
    return unfold(differ(terms_.remainder(integer(*cast<User>(value).getOperand(0)).value, 2), 0));
  if (!isa<SelectInst, BinaryOperator>(value)) return less(0, integer(value).value);
  const auto& operation = cast<Instruction>(value);
  const Formula a = truth(*operation.getOperand(0));
  const Formula b = truth(*operation.getOperand(1));
  switch (operation.getOpcode()) {
    case Instruction::Select:
      return either(a, b, truth(*operation.getOperand(2)));
    case Instruction::And:
      return a && b;
    case Instruction::Or:
      return a || b;
    case Instruction::Xor:
      return either(b, !a, a);
    default:
      return less(0, opaque(value).value);
  }
}

/// A comparison of a flag with a constant is the condition that set the flag.
Formula Values::unfold(const Formula& literal) const {
  if (!literal.is_literal() || literal.atoms().size() != 1) return literal;
  const AtomId id = literal.atoms().front();
  const Atom& flag = terms_[id];
  const auto is_flag = [&](const Polynomial& arm) {
    return all_of(arm.atoms(), [&](AtomId atom) { return terms_[atom].kind == AtomKind::Choice; });
  };
  if (flag.kind != AtomKind::Choice || !all_of(flag.operands, is_flag) ||
      none_of(flag.operands, [](const Polynomial& arm) { return arm.as_constant(); }))
    return literal;
  const auto in_case = [&](unsigned arm) {
    return unfold(Formula::compare(literal.kind(), literal.polynomial().substitute(id, flag.operands[arm])));
  };
  const Formula unfolded = (flag.condition && in_case(0)) || (!flag.condition && in_case(1));
  return unfolded.size() > kMaxConditionSize ? literal : unfolded;
}

Formula Values::compare(const ICmpInst& comparison) {
  const Value& left = *comparison.getOperand(0);
  const Value& right = *comparison.getOperand(1);
  if (left.getType()->isPointerTy()) return compare_pointers(comparison);
  const unsigned bits = left.getType()->getIntegerBitWidth();
  if (bits > 64) return less(0, opaque(comparison).value);
  const Site site = site_of(comparison);
  bool is_signed = comparison.isSigned();
  if (comparison.isEquality()) {
    const Integer a = integer(left);
    const Integer b = integer(right);
    if ((a.range + -b.range).within({1 - power_of_two(bits), power_of_two(bits) - 1}))
      return unfold(relation(comparison.getPredicate(), a.value, b.value));
    is_signed = a.range.low < 0 || b.range.low < 0;
  }
  const Integer a = exact(left, is_signed, site);
  const Integer b = exact(right, is_signed, site);
  return unfold(relation(comparison.getPredicate(), a.value, b.value));
}

Formula Values::compare_pointers(const ICmpInst& comparison) {
  const Pointer a = pointer(*comparison.getOperand(0));
  const Pointer b = pointer(*comparison.getOperand(1));
  if (comparison.isEquality() && b.size() == 1 && b.front().is_null) {
    std::vector<Formula> nulls;
    for (const Target& target : a) {
      const Object& object = kernel_.objects[target.object];
      if (!target.is_null && (target.object == Objects::kUnknown || (!kernel_.is_plain() && !target.offset.is_zero())))
        return less(0, opaque(comparison).value);
      nulls.push_back(target.when &&
                      (object.region ? equal(launch_.argument(object.region->offset, 8) + target.offset, 0)
                                     : Formula(target.is_null)));
    }
    return comparison.getPredicate() == CmpInst::ICMP_EQ ? Formula::any(nulls) : !Formula::any(nulls);
  }
  const auto is_plain_place = [](const Pointer& place) {
    return place.size() == 1 && place.front().object != Objects::kUnknown && !place.front().owner;
  };
  if (!is_plain_place(a) || !is_plain_place(b) || a.front().object != b.front().object || comparison.isSigned())
    return less(0, opaque(comparison).value);
  const Site site = site_of(comparison);
  const auto stays_near = [&](const Polynomial& offset) {
    return kernel_.is_plain() ||
           try_fit(with_range(offset), 62, false, site, Hope::None).value_or(Integer{offset + 1}).value == offset;
  };
  if (!stays_near(a.front().offset) || !stays_near(b.front().offset)) return less(0, opaque(comparison).value);
  return relation(comparison.getPredicate(), a.front().offset, b.front().offset);
}

Formula Values::edge(Block from, Block to) {
  const Instruction* terminator = from->getTerminator();
  if (from->getUniqueSuccessor()) return true;
  if (const auto* branch = dyn_cast<BranchInst>(terminator)) {
    const Formula condition = truth(*branch->getCondition());
    return branch->getSuccessor(0) == to ? condition : !condition;
  }
  const auto* table = dyn_cast<SwitchInst>(terminator);
  if (!table) throw TooComplex("it jumps to a computed place");
  const Polynomial selector = exact(*table->getCondition(), true, site_of(*table)).value;
  const bool is_default = table->getDefaultDest() == to;
  std::vector<Formula> matches;
  for (const auto& entry : table->cases()) {
    if ((entry.getCaseSuccessor() == to) != is_default)
      matches.push_back(unfold(equal(selector, entry.getCaseValue()->getSExtValue())));
  }
  return is_default ? !Formula::any(matches) : Formula::any(matches);
}

/// When `to` is entered from `from`, given that the dominator of `to` has run.
Formula Values::arrives(Block from, Block to) {
  std::vector<Formula> steps{edge(from, to)};
  for (const Block top = kernel_.control.dominator(to); from != top; from = kernel_.control.dominator(from))
    steps.push_back(reached(from));
  std::ranges::reverse(steps);
  return Formula::all(steps);
}

Formula Values::reached(Block block) {
  if (const auto known = reached_.find(block); known != reached_.end()) return known->second;
  const Control& control = kernel_.control;
  const Block top = control.dominator(block);
  // Leaving a loop says something of its last iteration; otherwise a block that always follows needs no condition.
  if (!top || (control.join(top) == block && control.loop(top) == control.loop(block) &&
               !block->getUniquePredecessor() && is_forward_region(top, block)))
    return reached_[block] = true;
  std::vector<Formula> ways;
  for (const Block from : predecessors(block)) {
    if (!control.is_back_edge(from, block)) ways.push_back(arrives(from, block));
  }
  Formula result = Formula::any(ways);
  if (result.size() > kMaxConditionSize) result = less(0, Polynomial::of(terms_.add({.range = {0, 1}})));
  return reached_[block] = result;
}

/// Whether every path from `top` gets to `join` within one iteration of their loop.
bool Values::is_forward_region(Block top, Block join) const {
  const Loop* loop = kernel_.control.loop(top);
  return !loop || kernel_.control.dominators().dominates(join, loop->getLoopLatch());
}

}  // namespace oxide::prover
