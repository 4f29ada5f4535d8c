// A conjunction of facts, simplified by substitution and by propagating ranges.
#pragma once

#include <map>

#include "prover/arithmetic/terms.hpp"

namespace oxide::prover {

class System {
 public:
  explicit System(const Terms& terms) : terms_(&terms) {}

  void add(const Formula& fact);
  /// Gives false on a contradiction.
  bool simplify();
  /// Where two threads' copies of an equation have come to share their digits, the difference says what is left.
  bool subtract_twin_equations();
  /// Solves one more equation for an atom, even at the cost of hiding its radices.
  bool eliminate_any();

  /// Polynomials that are non-negative, with the products of facts that tie the monomials together.
  std::vector<Polynomial> relaxation(const std::vector<Polynomial>& also_non_negative = {}) const;

  /// In terms of the atoms that are left.
  Polynomial reduce(Polynomial polynomial) const;
  Interval range(const Polynomial& reduced) const;

  const std::vector<Polynomial>& inequalities() const { return inequalities_; }
  std::vector<Polynomial>& equations() { return equations_; }
  /// Disjunctions and inequations that are neither settled nor down to one case.
  std::vector<Formula>& open_cases() { return open_; }
  const std::vector<Formula>& open_cases() const { return open_; }

 private:
  Interval range(const Monomial& monomial) const;
  bool narrow(const Monomial& monomial, Interval bounds);
  bool propagate(const Polynomial& non_negative);
  void propagate_ranges();
  void tidy_inequalities();
  void solve_loop_equations();
  void tidy_equations();
  void settle_cases();
  Formula settle(const Formula& formula) const;
  void add_equation(const Polynomial& zero);
  bool try_solve(const Polynomial& zero, llvm::function_ref<bool(AtomId)> may_solve_for);

  const Terms* terms_;
  std::vector<Polynomial> inequalities_;
  std::vector<Polynomial> equations_;
  std::vector<Polynomial> loop_equations_;
  std::vector<Formula> open_;
  std::vector<std::pair<AtomId, Polynomial>> solved_;
  std::map<Monomial, Interval> ranges_;
  bool contradicted_ = false;
  bool changed_ = false;
};

}  // namespace oxide::prover
