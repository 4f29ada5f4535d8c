// The solver never refutes facts that have a solution.
#include "prover/arithmetic/solver.hpp"

#include <catch2/catch.hpp>
#include <random>

namespace oxide::prover {
namespace {

/// Makes facts that hold at one secret point.
class Planted {
 public:
  explicit Planted(unsigned seed) : random_(seed) {
    for (int i = 0; i < 5; ++i) {
      const Int value = pick(-3, 9);
      const AtomKind kind = i < 2 ? AtomKind::Input : AtomKind::Opaque;
      const AtomId atom = terms.add(
          {.kind = kind, .range = pick(0, 1) == 0 ? Interval{} : Interval{value - pick(0, 3), value + pick(0, 9)}});
      point_[atom] = value;
      pool_.push_back(Polynomial::of(atom));
    }
    for (int i = 0; i < 4; ++i) {
      const Polynomial made = derived();
      if (made.degree() <= 2 && value_of(made)) pool_.push_back(made);
    }
  }

  Query query() {
    Query query;
    for (int i = 0; i < 7; ++i) query.facts.push_back(pick(0, 3) == 0 ? !truth() || truth() : truth());
    AtomSet atoms;
    for (const Formula& fact : query.facts) terms.close(fact.atoms(), atoms);
    for (const AtomId atom : atoms) query.facts.push_back(terms[atom].definition);
    return query;
  }

  Terms terms;

 private:
  int pick(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
  const Polynomial& any() { return pool_[pick(0, static_cast<int>(pool_.size()) - 1)]; }

  std::optional<Int> value_of(const Polynomial& value) const {
    return terms.evaluate(
        value, [&](AtomId atom) { return point_.contains(atom) ? std::optional(point_.at(atom)) : std::nullopt; });
  }

  Polynomial sum() {
    Polynomial total;
    for (int i = pick(1, 3); i > 0; --i) {
      const Polynomial factor = pick(0, 1) == 0 ? pool_[pick(0, 1)] : Polynomial(pick(-4, 8));
      total = total + factor * any();
    }
    return total;
  }

  Polynomial derived() {
    const Polynomial operand = sum();
    const Polynomial other = pick(0, 1) == 0 ? pool_[pick(0, 1)] : Polynomial(pick(2, 8));
    const int kind = pick(0, 5);
    if (kind == 4) return terms.choice(less(operand, other), operand, other);
    if (kind == 5) return terms.bitwise(pick(0, 1) == 0 ? AtomKind::BitAnd : AtomKind::BitXor, operand, other, 3);
    const auto [quotient, remainder] =
        terms.divide(operand, other, kind < 2 ? Rounding::Euclidean : Rounding::TowardsZero);
    return kind % 2 == 0 ? quotient : remainder;
  }

  Formula truth() {
    const Polynomial value = sum();
    const Int at_point = *value_of(value);
    const int kind = pick(0, 3);
    return kind < 2    ? equal(value, at_point)
           : kind == 2 ? at_most(value, at_point + pick(0, 2))
                       : differ(value, at_point + 1);
  }

  std::minstd_rand random_;
  std::map<AtomId, Int> point_;
  std::vector<Polynomial> pool_;
};

bool refutes(const Terms& terms, const Query& query, Effort effort) {
  Resources resources{.limit = 10'000'000};
  return Solver(terms, resources).refutes(query, effort);
}

}  // namespace

TEST_CASE("facts with a planted solution are never refuted") {
  for (unsigned seed = 1; seed <= 1000; ++seed) {
    Planted planted(seed);
    const Query query = planted.query();
    INFO("seed " << seed);
    REQUIRE_FALSE(refutes(planted.terms, query, seed % 50 == 0 ? Effort::Full : Effort::Quick));
  }
}

TEST_CASE("digits are told apart by their radix, with no SMT solver") {
  Terms terms;
  const Polynomial width = Polynomial::of(terms.add({.kind = AtomKind::Input}));
  const AtomId row = terms.add({});
  const AtomId column = terms.add({.range = Interval::at_least(0)});
  const auto of = Polynomial::of;
  Query query{{equal(of(row) * width + of(column), of(twin(row)) * width + of(twin(column))),
               differ(of(row), of(twin(row))) || differ(of(column), of(twin(column))), less(of(column), width)}};
  CHECK_FALSE(refutes(terms, query, Effort::Quick));
  query.facts.push_back(less(of(twin(column)), width));
  CHECK(refutes(terms, query, Effort::Quick));
}

}  // namespace oxide::prover
