// Shows that a set of facts over polynomials has no solution in the integers, cheapest method first.
#pragma once

#include <unordered_map>

#include "prover/arithmetic/smt.hpp"
#include "prover/arithmetic/terms.hpp"

namespace oxide::prover {

struct Query {
  /// With the definitions of their atoms, and the most telling first.
  std::vector<Formula> facts;
  /// Atoms, besides inputs, that two threads have in common. A product of these may be a radix.
  AtomSet common;
};

/// A glance splits no cases, and only the full effort goes on to Z3.
enum class Effort { Glance, Quick, Full };

/// What every attempt on one kernel shares.
struct Resources {
  Smt smt;
  std::uint64_t work = 0;
  std::uint64_t limit = 0;
};

class Solver {
 public:
  Solver(const Terms& terms, Resources& resources) : terms_(terms), resources_(resources) {}

  /// False means only that no contradiction was found. Throws `TooComplex` once the resources are spent.
  bool refutes(const Query& query, Effort effort);

  /// Values that satisfy the query, if it is linear.
  std::optional<Smt::Model> solve(const Query& query);

 private:
  struct Answer {
    std::vector<Formula> facts;
    Effort effort;
    bool refuted;
  };

  const Terms& terms_;
  Resources& resources_;
  std::unordered_multimap<size_t, Answer> answers_;
};

}  // namespace oxide::prover
