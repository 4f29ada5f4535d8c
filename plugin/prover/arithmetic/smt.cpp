#include "prover/arithmetic/smt.hpp"

#include <z3++.h>

#include <utility>

namespace oxide::prover {
namespace {

/// Z3's resource count, which unlike a time-out does not depend on the machine.
constexpr unsigned kStepLimit = 60'000;
/// About how many steps of our simplex one of Z3's costs.
constexpr std::uint64_t kWorkPerStep = 30;

class Translator {
 public:
  explicit Translator(z3::context& context) : context_(context) {}

  z3::expr operator()(const Formula& formula) {
    if (formula.is_literal()) {
      z3::expr_vector sum(context_);
      for (const Term& term : formula.polynomial().variable_terms())
        sum.push_back(number(term.coefficient) * unknown(term.monomial));
      const z3::expr bound = number(-formula.polynomial().constant());
      if (formula.kind() == Formula::Kind::NonNegative) return z3::sum(sum) >= bound;
      return formula.kind() == Formula::Kind::Zero ? z3::sum(sum) == bound : z3::sum(sum) != bound;
    }
    z3::expr_vector parts(context_);
    for (const Formula& part : formula.parts()) parts.push_back((*this)(part));
    return formula.kind() == Formula::Kind::All ? z3::mk_and(parts) : z3::mk_or(parts);
  }

  Smt::Model read(const z3::model& model) const {
    Smt::Model values;
    for (const auto& [monomial, unknown] : unknowns_) {
      std::int64_t value = 0;
      if (monomial.is_linear() && model.eval(unknown, true).is_numeral_i64(value)) values[monomial.newest()] = value;
    }
    return values;
  }

 private:
  z3::expr number(Int value) { return context_.int_val(to_string(value).c_str()); }

  z3::expr unknown(const Monomial& monomial) {
    if (const auto known = unknowns_.find(monomial); known != unknowns_.end()) return known->second;
    const z3::symbol name = context_.int_symbol(static_cast<int>(unknowns_.size()));
    return unknowns_.emplace(monomial, context_.constant(name, context_.int_sort())).first->second;
  }

  z3::context& context_;
  std::map<Monomial, z3::expr> unknowns_;
};

std::uint64_t steps_of(const z3::solver& solver) {
  const z3::stats statistics = solver.statistics();
  for (unsigned i = 0; i < statistics.size(); ++i) {
    if (statistics.key(i) == "rlimit count") return statistics.uint_value(i);
  }
  return 0;
}

}  // namespace

Smt::Smt() = default;
Smt::~Smt() = default;

Smt::Answer Smt::check(const std::vector<Formula>& facts, std::uint64_t& work) {
  if (!context_) context_ = std::make_unique<z3::context>();
  try {
    z3::solver solver(*context_, z3::solver::simple());
    z3::params limits(*context_);
    limits.set("rlimit", kStepLimit);
    // The older arithmetic core counts its steps more faithfully.
    limits.set("arith.solver", 2U);
    solver.set(limits);
    Translator translate(*context_);
    for (const Formula& fact : facts) solver.add(translate(fact));
    const z3::check_result result = solver.check();
    const std::uint64_t steps = std::max(steps_of(solver), steps_so_far_);
    work += kWorkPerStep * (steps - std::exchange(steps_so_far_, steps));
    if (result == z3::sat) return {.model = translate.read(solver.get_model())};
    return {.is_unsatisfiable = result == z3::unsat};
  } catch (const z3::exception&) {
    work += kWorkPerStep * kStepLimit;
    return {};
  }
}

}  // namespace oxide::prover
