// Closed forms and invariants for the variables of loops.
#include <llvm/ADT/SmallPtrSet.h>

#include "prover/model/values.hpp"
#include "prover/prepare/constant_loop.hpp"
#include "prover/prepare/recurrence.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;

constexpr unsigned kMaxPeriod = 16;

Value& first_value(const PHINode& phi, const Loop& loop) {
  return *phi.getIncomingValueForBlock(loop.getLoopPreheader());
}
Value& next_value(const PHINode& phi, const Loop& loop) { return *phi.getIncomingValueForBlock(loop.getLoopLatch()); }

/// The variable with which this one trades values each time round.
const PHINode* swap_partner(const PHINode& phi, const Loop& loop) {
  const auto* other = dyn_cast<PHINode>(&next_value(phi, loop));
  return other && other->getParent() == loop.getHeader() && &next_value(*other, loop) == &phi ? other : nullptr;
}

/// A comparison, and the predicate that holds of its operands.
using PassedTest = std::pair<const ICmpInst*, CmpInst::Predicate>;

/// What follows from a condition's outcome. Clang joins the parts of `a && b` with a phi.
void add_passed_tests(const Value& condition, bool outcome, std::vector<PassedTest>& tests) {
  if (const auto* test = dyn_cast<ICmpInst>(&condition))
    tests.emplace_back(test, outcome ? test->getPredicate() : test->getInversePredicate());
  const auto* join = dyn_cast<PHINode>(&condition);
  if (!join) return;
  const auto may_give_it = [&](const Use& way) { return way != ConstantInt::getBool(way->getType(), !outcome); };
  if (count_if(join->incoming_values(), may_give_it) != 1) return;
  const Use& way = *find_if(join->incoming_values(), may_give_it);
  if (!isa<PHINode>(way)) add_passed_tests(*way, outcome, tests);
  for (Block block = join->getIncomingBlock(way); Block from = block->getSinglePredecessor(); block = from) {
    const auto* branch = dyn_cast<BranchInst>(from->getTerminator());
    if (branch && branch->isConditional() && isa<ICmpInst>(branch->getCondition()))
      add_passed_tests(*branch->getCondition(), branch->getSuccessor(0) == block, tests);
  }
}

/// The tests that every whole iteration has passed.
std::vector<PassedTest> passed_tests(const Loop& loop, const DominatorTree& dominators) {
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  std::vector<PassedTest> tests;
  for (const BasicBlock* block : exiting) {
    const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    const auto* join = branch ? dyn_cast<PHINode>(branch->getCondition()) : nullptr;
    // A flag in the header tells of the iteration before.
    if (branch && dominators.dominates(block, loop.getLoopLatch()) &&
        (!join || (join->getParent() == block && block != loop.getHeader())))
      add_passed_tests(*branch->getCondition(), loop.contains(branch->getSuccessor(0)), tests);
  }
  return tests;
}

}  // namespace

Polynomial Values::counter(const Loop& loop) {
  const auto [known, is_new] = counters_.try_emplace(&loop);
  if (is_new)
    known->second = Polynomial::of(
        terms_.add({.kind = AtomKind::Counter, .range = Interval::at_least(0), .origin = loop.getHeader()}));
  return known->second;
}

Integer Values::loop_variable(const PHINode& phi, const Loop& loop) {
  if (const auto steps = match_progression(phi, loop)) return progression(phi, loop, *steps);
  if (const PHINode* other = swap_partner(phi, loop)) {
    const Integer own = integer(first_value(phi, loop));
    const Integer others = integer(first_value(*other, loop));
    return select(equal(terms_.remainder(counter(loop), 2), 0), own, others);
  }
  const auto steps = match_scaling(phi, loop);
  if (const auto closed = steps ? scaling(phi, loop, *steps) : cycle(phi, loop)) return *closed;
  if (const auto index = ring_index(phi)) return *index;
  const auto growth = match_tally(phi, loop);
  return growth ? tally(phi, loop, *growth) : opaque(phi);
}

/// In terms of a variable that counts in ones, if there is one, since the loop's tests then bound it directly.
Polynomial Values::rounds_done(const Loop& loop) {
  for (const PHINode& phi : loop.getHeader()->phis()) {
    const Integer* known = known_integer(phi);
    if (!known || known->value.atoms().size() != 1) continue;
    const AtomId id = known->value.atoms().front();
    if (terms_[id].kind == AtomKind::Induction && terms_[id].origin == &phi && terms_[id].operands[1] == 1)
      return Polynomial::of(id) - terms_[id].operands[0];
  }
  return counter(loop);
}

Integer Values::tally(const PHINode& phi, const Loop& loop, const Tally& growth) {
  may_overflow_ = may_overflow_ || hides_signed_arithmetic(phi);
  const Integer start = integer(first_value(phi, loop));
  const Polynomial rounds = rounds_done(loop);
  const AtomId atom = terms_.add(
      {.range = Interval{growth.least, growth.most} * Interval::at_least(0), .origin = &phi, .is_tally = true});
  const Polynomial grown = Polynomial::of(atom);
  terms_.define(atom, at_most(rounds * growth.least, grown) && at_most(grown, rounds * growth.most));
  return with_range(start.value + grown, start.range + terms_[atom].range);
}

/// A variable that counts up to a constant and starts again, across nested loops too, stays below that constant.
std::optional<Integer> Values::ring_index(const PHINode& phi) {
  const auto last = hypotheses_.wrapping.contains(&phi) ? std::nullopt : guess_last_index(phi);
  if (!last) return std::nullopt;
  Integer index = opaque(phi, Interval{0, *last});
  unconfirmed_ranges_.emplace_back(&phi, index.range);
  return index;
}

Polynomial Values::induction(const PHINode& phi, const Loop& loop, const Polynomial& start, const Polynomial& step,
                             Interval type) {
  const Polynomial closed = start + step * counter(loop);
  // Where the loop is not reached, the start need not fit the type, and the atom's range must allow for that.
  const Interval range = terms_.range(closed).meet(terms_.range(start).hull(type));
  const AtomId variable = terms_.add(
      {.kind = AtomKind::Induction, .range = range, .origin = &phi, .operands = {start, step, counter(loop)}});
  terms_.define(variable, equal(Polynomial::of(variable), closed));
  return Polynomial::of(variable);
}

Integer Values::progression(const PHINode& phi, const Loop& loop, const Progression& steps) {
  if (steps.addends.empty()) return integer(first_value(phi, loop));
  const unsigned bits = phi.getType()->getIntegerBitWidth();
  const Site before = site_of(*loop.getLoopPreheader()->getTerminator());
  const bool is_signed =
      steps.is_signed_arithmetic || is_read_as_signed(phi) || is_read_as_signed(next_value(phi, loop));
  const bool wraps = hypotheses_.wrapping.contains(&phi);
  const Integer start = wraps ? integer(first_value(phi, loop)) : exact(first_value(phi, loop), is_signed, before);
  Integer step = with_range(0);
  for (const Progression::Addend& addend : steps.addends) {
    const Integer raw = integer(*addend.value);
    const Integer part = wraps ? raw : fit(raw, bits, is_signed || raw.value.as_constant(), before, hope_for(phi));
    step =
        with_range(step.value + part.value * addend.scale, step.range + part.range * Interval::exactly(addend.scale));
  }
  if (wraps) {
    may_overflow_ |= steps.has_signed_step;
    return with_range(start.value + step.value * counter(loop));
  }

  const Interval type = Interval::of_type(bits, is_signed);
  const Integer variable = with_range(induction(phi, loop, start.value, step.value, type),
                                      type.meet(start.range + step.range * Interval::at_least(0)));
  const AtomId atom = variable.value.atoms().front();
  terms_.define(atom, terms_[atom].definition && kept_by_exit_tests(phi, loop, atom, is_signed));
  // `int i; i += blockDim.x` adds in unsigned arithmetic, but overflows a signed variable all the same.
  if (!kernel_.is_plain() || !is_signed || bits < 32) {
    unconfirmed_.push_back({&phi, with_range(variable.value + step.value, variable.range + step.range), is_signed,
                            steps.is_signed_arithmetic ? Hope::Firm : hope_for(phi)});
  }
  return variable;
}

/// What the tests that earlier iterations passed say about this one.
Formula Values::kept_by_exit_tests(const PHINode& phi, const Loop& loop, AtomId variable, bool is_signed) {
  const Polynomial current = Polynomial::of(variable);
  const Polynomial start = terms_[variable].operands[0];
  const Polynomial step = terms_[variable].operands[1];
  std::vector<Formula> kept;
  for (const auto& [test, stays] : passed_tests(loop, kernel_.control.dominators())) {
    if (!loop.isLoopInvariant(test->getOperand(1))) continue;
    const bool tests_next = test->getOperand(0) == &next_value(phi, loop);
    if ((!tests_next && test->getOperand(0) != &phi) || (test->isRelational() && test->isSigned() != is_signed))
      continue;
    // Within the loop, the test of this very iteration says more.
    if (stays == CmpInst::ICMP_EQ || (test->isRelational() && !tests_next && !is_used_after(phi, loop))) continue;
    const Site before = site_of(*loop.getLoopPreheader()->getTerminator());
    Polynomial limit;
    if (phi.getType()->isPointerTy()) {
      const Pointer first = pointer(first_value(phi, loop));
      const Pointer end = pointer(*test->getOperand(1));
      if (!kernel_.is_plain() || end.size() != 1 || end.front().object != first.front().object) continue;
      limit = end.front().offset;
    } else {
      limit = exact(*test->getOperand(1), is_signed, before).value;
    }
    const bool rises = stays == CmpInst::ICMP_NE ? step.constant() > 0 : ICmpInst::isLT(stays) || ICmpInst::isLE(stays);
    const Polynomial room = rises ? limit - current : current - limit;
    if (stays != CmpInst::ICMP_NE) {
      const Polynomial tested = tests_next ? room : room.substitute(variable, current - step);
      kept.push_back(equal(counter(loop), 0) || at_most(ICmpInst::isStrictPredicate(stays) ? 1 : 0, tested));
    } else if (step.as_constant() && !step.is_zero() && (limit - start).divide(step).second.is_zero()) {
      const Int margin = tests_next ? 1 : 0;
      kept.push_back(less(room.substitute(variable, start), margin) || at_most(margin, room));
    }
  }
  return Formula::all(kept);
}

std::optional<Integer> Values::scaling(const PHINode& phi, const Loop& loop, const Scaling& steps) {
  if (hypotheses_.wrapping.contains(&phi)) return std::nullopt;
  const unsigned opcode = steps.step->getOpcode();
  const bool is_signed = opcode != Instruction::UDiv && opcode != Instruction::LShr && is_read_as_signed(phi);
  const Site before = site_of(*loop.getLoopPreheader()->getTerminator());
  const Integer start = exact(first_value(phi, loop), is_signed, before);
  const Interval type = Interval::of_type(phi.getType()->getIntegerBitWidth(), is_signed);
  const bool is_natural = start.range.low >= 0 || facts_.proves(before, at_most(0, start.value), Effort::Quick);
  if (!is_natural && steps.grows) return std::nullopt;

  const Interval starts = terms_.range(start.value);
  const Interval range = steps.grows ? Interval{std::min<Int>(starts.low, type.high), std::max(starts.high, type.high)}
                                     : starts.hull({0, 0});
  const Polynomial round = counter(loop);
  const AtomId atom = terms_.add(
      {.range = range,
       .origin = &phi,
       .is_zero_or_power_of_two = terms_.is_zero_or_power_of_two(start.value) && is_power_of_two(steps.factor)});
  const Polynomial value = Polynomial::of(atom);
  const Formula later =
      steps.grows ? at_most(start.value * steps.factor, value) : at_most(value * steps.factor, start.value);
  const Formula when_natural =
      (steps.grows ? at_most(start.value, value) : at_most(0, value) && at_most(value, start.value)) &&
      ((equal(round, 0) && equal(value, start.value)) || (less(0, round) && later));
  terms_.define(atom, starts.low >= 0
                          ? when_natural
                          : (less(start.value, 0) && at_most(value, 0)) || (at_most(0, start.value) && when_natural));
  Integer variable = with_range(value, type.meet(is_natural ? Interval::at_least(0) : Interval{}));
  if (steps.grows && !(kernel_.is_plain() && is_signed)) {
    unconfirmed_.push_back({&phi, with_range(value * steps.factor, variable.range * Interval::exactly(steps.factor)),
                            is_signed, Hope::Tentative});
  }
  return variable;
}

/// A variable that constants take through the same values again and again, such as the index of a double buffer.
std::optional<Integer> Values::cycle(const PHINode& phi, const Loop& loop) {
  ConstantLoop run(loop);
  std::vector<ConstantLoop::Variables> states;
  SmallPtrSet<Value*, 4> involved{const_cast<PHINode*>(&phi)};
  for (unsigned round = 0; round <= kMaxPeriod; ++round, run.advance()) {
    for (size_t known = 0; known != involved.size();) {
      known = involved.size();
      for (Value* variable : involved) run.value_of(&next_value(*cast<PHINode>(variable), loop));
      involved.insert_range(make_first_range(run.take_used_variables()));
    }
    states.push_back(run.variables());
  }
  const auto value_in = [&](unsigned round, Value* variable) { return states[round].lookup(variable); };
  for (unsigned period = 1; period <= kMaxPeriod; ++period) {
    if (!value_in(period - 1, const_cast<PHINode*>(&phi))) return std::nullopt;
    if (!all_of(involved, [&](Value* variable) {
          return value_in(0, variable) && value_in(0, variable) == value_in(period, variable);
        }))
      continue;
    std::vector<Int> values;
    values.reserve(period);
    for (unsigned round = 0; round < period; ++round)
      values.push_back(value_in(round, const_cast<PHINode*>(&phi))->getSExtValue());
    const unsigned least = min_element(values) - values.begin();
    const Polynomial place = terms_.remainder(counter(loop) + (period - least) % period, period);
    std::ranges::rotate(values, values.begin() + least);
    const Int slope = values[1 % period] - values[0];
    if (all_of(seq(period), [&](unsigned i) { return values[i] == values[0] + slope * i; }))
      return with_range(place * slope + values[0]);
    Integer result = with_range(values[0]);
    for (unsigned i = 1; i < period; ++i) result = select(at_most(i, place), with_range(values[i]), result);
    return result;
  }
  return std::nullopt;
}

Pointer Values::loop_pointer(const PHINode& phi, const Loop& loop) {
  if (const auto steps = match_progression(phi, loop)) {
    Pointer targets = pointer(first_value(phi, loop));
    Polynomial step;
    for (const Progression::Addend& addend : steps->addends) {
      step = step + offset_of_index(*addend.value, site_of(*loop.getLoopPreheader()->getTerminator())) * addend.scale;
    }
    if (targets.size() > 1 || step.is_zero()) {
      for (Target& target : targets)
        target = {target.when, target.object, target.offset + step * counter(loop), target.owner};
      return targets;
    }
    Target& target = targets.front();
    target = {target.when, target.object, induction(phi, loop, target.offset, step, {}), target.owner};
    const AtomId atom = target.offset.atoms().front();
    terms_.define(atom, terms_[atom].definition && kept_by_exit_tests(phi, loop, atom, false));
    return targets;
  }
  if (const PHINode* other = swap_partner(phi, loop)) {
    const Pointer own = pointer(first_value(phi, loop));
    const Pointer others = pointer(first_value(*other, loop));
    return select(equal(terms_.remainder(counter(loop), 2), 0), own, others);
  }
  const auto origins = kernel_.objects.origins(phi);
  if (origins.size() != 1 || kernel_.objects[origins.front()].kind == Object::Kind::Guarded) return {Target{}};
  return {Target{.object = origins.front(),
                 .offset = Polynomial::of(terms_.add({.range = Interval::of_type(64, true), .origin = &phi}))}};
}

std::vector<const Value*> Values::confirm_loop_variables() {
  std::vector<const Value*> wrapping;
  while (!unconfirmed_.empty() || !unconfirmed_ranges_.empty()) {
    if (unconfirmed_.empty()) {
      const auto [phi, range] = unconfirmed_ranges_.back();
      unconfirmed_ranges_.pop_back();
      const auto arrives_in_range = [&, phi = phi, range = range](Block from) {
        return facts_.proves(site_of(*from->getTerminator()),
                             within(integer(*phi->getIncomingValueForBlock(from)).value, range), Effort::Quick);
      };
      if (!all_of(phi->blocks(), arrives_in_range)) wrapping.push_back(phi);
      continue;
    }
    const Unconfirmed variable = std::move(unconfirmed_.back());
    unconfirmed_.pop_back();
    const Loop& loop = *kernel_.control.loop(variable.phi->getParent());
    const Site latch = site_of(*loop.getLoopLatch()->getTerminator());
    const auto fitted =
        try_fit(variable.next, variable.phi->getType()->getIntegerBitWidth(), variable.is_signed, latch, variable.hope);
    if (!fitted || fitted->value != variable.next.value) {
      wrapping.push_back(variable.phi);
    } else if (!kernel_.is_plain()) {
      // The steps on the way must not overflow either.
      integer(next_value(*variable.phi, loop));
    }
  }
  return wrapping;
}

}  // namespace oxide::prover
