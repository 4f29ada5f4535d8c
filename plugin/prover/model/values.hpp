// The kernel's integers, conditions and pointers as polynomials and formulas, worked out on demand.
// An atom stands for its instruction's latest result, so after a loop it speaks of the last iteration.
#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

#include "prover/model/assumptions.hpp"

namespace oxide::prover {

struct Progression;
struct Scaling;
struct Tally;

/// A machine integer, which equals the polynomial modulo 2^bits.
struct Integer {
  Polynomial value;
  /// Of the polynomial, wherever the instruction has run.
  Interval range;
};

/// One place that a pointer may point to.
struct Target {
  Formula when;
  ObjectId object = Objects::kUnknown;
  /// In bytes, modulo 2^64.
  Polynomial offset;
  /// The rank of the block whose shared memory this is, if it need not be the thread's own.
  std::optional<Polynomial> owner;
  bool is_null = false;
  /// The address space into which it was taken, where its object lies in another.
  std::optional<unsigned> wrong_space;
};

using Pointer = llvm::SmallVector<Target, 1>;

class Values {
 public:
  Values(const Kernel& kernel, const Hypotheses& hypotheses, Terms& terms, Launch& launch, Facts& facts,
         Assumptions& assumptions)
      : kernel_(kernel),
        hypotheses_(hypotheses),
        terms_(terms),
        launch_(launch),
        facts_(facts),
        assumptions_(assumptions) {}

  Integer integer(const llvm::Value& value);
  /// The number that the bits stand for at the site.
  Integer exact(const llvm::Value& value, bool is_signed, Site site);
  Formula truth(const llvm::Value& value);
  Pointer pointer(const llvm::Value& value);

  /// Gives the condition under which the check passes, and uses what it says of the index from there on.
  Formula pass_bounds_check(const llvm::Value& index, const llvm::Value& length, Site site);

  /// When a block that has run goes on to this successor.
  Formula edge(Block from, Block to);
  /// When a block runs, given that its dominator has.
  Formula reached(Block block);

  Polynomial counter(const llvm::Loop& loop);

  /// Closed forms are taken on trust while the loop's body is read. Gives the variables for which that was wrong.
  std::vector<const llvm::Value*> confirm_loop_variables();

  /// Whether signed arithmetic that bears on an address or a branch was neither shown nor required to fit its type.
  bool may_overflow() const { return may_overflow_; }

  /// What has been worked out so far, without working out more.
  const Integer* known_integer(const llvm::Value& value) const;
  const Formula* known_truth(const llvm::Value& value) const;

 private:
  /// How far to go to make a polynomial fit its type.
  enum class Hope {
    None,
    /// Add a clause, to be dropped if the proof can do without.
    Tentative,
    /// The same, but a clause against growing too large stays: the value decides where something is written.
    Likely,
    Firm,
  };

  /// What a value was found to be at an instruction, and so at all that it dominates.
  struct Reading {
    const llvm::Instruction* from;
    Integer integer;
  };

  struct Unconfirmed {
    const llvm::PHINode* phi;
    Integer next;
    bool is_signed;
    Hope hope;
  };

  // values.cpp
  Integer compute(const llvm::Value& value);
  Integer arithmetic(const llvm::BinaryOperator& operation);
  Integer division(const llvm::BinaryOperator& operation);
  Integer call(const llvm::CallBase& call);
  Integer load(const llvm::LoadInst& load);
  /// Whether a value that is not followed is computed with signed arithmetic that was not followed either.
  bool hides_signed_arithmetic(const llvm::Value& opaque) const;
  Integer opaque(const llvm::Value& value, std::optional<Interval> range = {});
  Integer with_range(const Polynomial& value, Interval range = {}) const;
  Integer select(const Formula& condition, const Integer& then, const Integer& otherwise);
  Site site_of(const llvm::Value& value) const;

  // ranges.cpp
  std::optional<Integer> try_fit(const Integer& integer, unsigned bits, bool is_signed, Site site, Hope hope);
  Integer fit(const Integer& integer, unsigned bits, bool is_signed, Site site, Hope hope = Hope::Tentative);
  Hope hope_for(const llvm::Value& value) const {
    return kernel_.placing_writes.contains(&value) ? Hope::Likely : Hope::Tentative;
  }
  Integer wrap(const Integer& integer, unsigned bits, bool is_signed);
  const Integer* reading(const llvm::Value& value, Interval type, Site site) const;
  Polynomial offset_of_index(const llvm::Value& index, Site site);

  // bits.cpp
  Integer bitwise(const llvm::BinaryOperator& operation);
  Integer shift(const llvm::BinaryOperator& operation);
  std::optional<Polynomial> bits_in_common(const Integer& a, const Integer& b, unsigned bits, Site site);
  Polynomial masked(const Polynomial& value, Int mask);

  // tables.cpp
  std::optional<Integer> table_entry(const llvm::LoadInst& load, const Target& source);
  std::optional<Integer> reversed_bits(const llvm::BinaryOperator& shift, const Polynomial& amount);

  // conditions.cpp
  Formula compute_truth(const llvm::Value& value);
  Formula compare(const llvm::ICmpInst& comparison);
  Formula compare_pointers(const llvm::ICmpInst& comparison);
  Formula unfold(const Formula& literal) const;
  Formula arrives(Block from, Block to);
  bool is_forward_region(Block top, Block join) const;
  template <typename Result, typename Read, typename Select>
  Result join(const llvm::PHINode& phi, Read read, Select select);

  // loop_variables.cpp
  Integer loop_variable(const llvm::PHINode& phi, const llvm::Loop& loop);
  Integer progression(const llvm::PHINode& phi, const llvm::Loop& loop, const Progression& steps);
  std::optional<Integer> scaling(const llvm::PHINode& phi, const llvm::Loop& loop, const Scaling& steps);
  std::optional<Integer> cycle(const llvm::PHINode& phi, const llvm::Loop& loop);
  Polynomial rounds_done(const llvm::Loop& loop);
  Integer tally(const llvm::PHINode& phi, const llvm::Loop& loop, const Tally& growth);
  std::optional<Integer> ring_index(const llvm::PHINode& phi);
  Polynomial induction(const llvm::PHINode& phi, const llvm::Loop& loop, const Polynomial& start,
                       const Polynomial& step, Interval type);
  Formula kept_by_exit_tests(const llvm::PHINode& phi, const llvm::Loop& loop, AtomId variable, bool is_signed);
  Pointer loop_pointer(const llvm::PHINode& phi, const llvm::Loop& loop);

  // pointers.cpp
  Pointer compute_pointer(const llvm::Value& value);
  Pointer element(const llvm::GEPOperator& element);
  Pointer from_integer(const llvm::Value& address, unsigned space);
  Pointer select(const Formula& condition, const Pointer& then, const Pointer& otherwise);
  std::optional<Formula> lies_in_space(const llvm::CallBase& test);
  Integer address(const llvm::Value& pointer);
  std::optional<Int> parameter_offset(const llvm::Value& pointer);

  /// Past this depth of operands, a value counts as arbitrary.
  static constexpr unsigned kMaxDepth = 200;

  const Kernel& kernel_;
  const Hypotheses& hypotheses_;
  Terms& terms_;
  Launch& launch_;
  Facts& facts_;
  Assumptions& assumptions_;
  llvm::DenseMap<const llvm::Value*, Integer> integers_;
  llvm::DenseMap<const llvm::Value*, Formula> truths_;
  llvm::DenseMap<const llvm::Value*, Pointer> pointers_;
  llvm::DenseMap<const llvm::Value*, llvm::SmallVector<Reading, 1>> readings_;
  llvm::DenseMap<Block, Formula> reached_;
  llvm::DenseMap<const llvm::Loop*, Polynomial> counters_;
  std::vector<Unconfirmed> unconfirmed_;
  std::vector<std::pair<const llvm::PHINode*, Interval>> unconfirmed_ranges_;
  unsigned depth_ = 0;
  bool may_overflow_ = false;
};

/// Whether the instructions that use an integer take it to be signed.
bool is_read_as_signed(const llvm::Value& value, unsigned depth = 0);

/// The value of a phi outside a loop's header: each edge's value, under the condition that the edge was taken.
template <typename Result, typename Read, typename Select>
Result Values::join(const llvm::PHINode& phi, Read read, Select select) {
  Result result = read(*phi.getIncomingValue(0));
  for (unsigned i = 1; i < phi.getNumIncomingValues(); ++i) {
    result = select(arrives(phi.getIncomingBlock(i), phi.getParent()), read(*phi.getIncomingValue(i)), result);
  }
  return result;
}

}  // namespace oxide::prover
