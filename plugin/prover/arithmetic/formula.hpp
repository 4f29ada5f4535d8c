// Conditions over polynomials, in negation normal form.
#pragma once

#include <memory>
#include <vector>

#include "prover/arithmetic/polynomial.hpp"

namespace oxide::prover {

/// An immutable value. Copies share their parts, so that nested branches stay linear in size.
class Formula {
 public:
  /// The first three compare the polynomial with zero. An empty `All` is true, and an empty `Any` false.
  enum class Kind { NonNegative, Zero, NonZero, All, Any };

  Formula(bool truth = true);
  static Formula compare(Kind kind, const Polynomial& polynomial);
  static Formula all(const std::vector<Formula>& parts);
  static Formula any(const std::vector<Formula>& parts);

  Kind kind() const { return node_->kind; }
  bool is_literal() const { return kind() < Kind::All; }
  bool is_true() const { return kind() == Kind::All && parts().empty(); }
  bool is_false() const { return kind() == Kind::Any && parts().empty(); }
  const Polynomial& polynomial() const { return node_->polynomial; }
  const std::vector<Formula>& parts() const { return node_->parts; }
  /// The parts of a conjunction, or else the formula itself.
  std::vector<Formula> conjuncts() const { return kind() == Kind::All ? parts() : std::vector{*this}; }
  /// Sorted, without repeats.
  llvm::ArrayRef<AtomId> atoms() const { return node_->atoms; }
  /// How many literals it has, counting shared parts each time.
  size_t size() const { return node_->size; }
  size_t hash() const { return node_->hash; }

  Formula map(llvm::function_ref<Polynomial(const Polynomial&)> rewrite) const;

  Formula operator!() const;
  friend Formula operator&&(const Formula& a, const Formula& b) { return all({a, b}); }
  friend Formula operator||(const Formula& a, const Formula& b) { return any({a, b}); }
  bool operator==(const Formula& other) const;

 private:
  struct Node {
    Kind kind;
    Polynomial polynomial;
    std::vector<Formula> parts;
    llvm::SmallVector<AtomId> atoms;
    size_t size = 1;
    size_t hash = 0;
  };

  Formula(Kind kind, const Polynomial& polynomial, std::vector<Formula> parts);
  static Formula join(Kind kind, const std::vector<Formula>& parts);

  std::shared_ptr<const Node> node_;
};

size_t hash_of(const Polynomial& polynomial);

inline Formula at_most(const Polynomial& a, const Polynomial& b) {
  return Formula::compare(Formula::Kind::NonNegative, b - a);
}
inline Formula less(const Polynomial& a, const Polynomial& b) { return at_most(a + 1, b); }
inline Formula equal(const Polynomial& a, const Polynomial& b) { return Formula::compare(Formula::Kind::Zero, a - b); }
inline Formula differ(const Polynomial& a, const Polynomial& b) {
  return Formula::compare(Formula::Kind::NonZero, a - b);
}
Formula within(const Polynomial& value, const Interval& range);

}  // namespace oxide::prover
