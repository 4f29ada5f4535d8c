#include "prover/arithmetic/formula.hpp"

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/STLExtras.h>

namespace oxide::prover {
namespace {

constexpr size_t kMaxLiterals = 20'000;

/// Whether `b` is the negation of `a`.
bool opposes(const Formula& a, const Formula& b) {
  if (a.size() != b.size() || a.atoms() != b.atoms()) return false;
  return a == !b;
}

}  // namespace

size_t hash_of(const Polynomial& polynomial) {
  llvm::hash_code hash = 0;
  for (const Term& term : polynomial.terms()) {
    hash =
        llvm::hash_combine(hash, llvm::hash_combine_range(term.monomial), static_cast<std::uint64_t>(term.coefficient));
  }
  return hash;
}

Formula::Formula(Kind kind, const Polynomial& polynomial, std::vector<Formula> parts) {
  Node node{kind, polynomial, std::move(parts), polynomial.atoms()};
  node.hash = llvm::hash_combine(kind, hash_of(polynomial));
  if (kind >= Kind::All) node.size = 0;
  for (const Formula& part : node.parts) {
    llvm::append_range(node.atoms, part.atoms());
    node.size += part.size();
    node.hash = llvm::hash_combine(node.hash, part.hash());
  }
  if (node.size > kMaxLiterals) throw TooComplex("its conditions grow too large");
  llvm::sort(node.atoms);
  node.atoms.erase(llvm::unique(node.atoms), node.atoms.end());
  node_ = std::make_shared<const Node>(std::move(node));
}

Formula::Formula(bool truth) {
  static const Formula constants[] = {{Kind::Any, 0, {}}, {Kind::All, 0, {}}};
  node_ = constants[truth ? 1 : 0].node_;
}

Formula Formula::compare(Kind kind, const Polynomial& polynomial) {
  if (const auto value = polynomial.as_constant()) {
    return kind == Kind::NonNegative ? *value >= 0 : (*value == 0) == (kind == Kind::Zero);
  }
  const Int content = polynomial.content();
  if (kind != Kind::NonNegative && polynomial.constant() % content != 0) return kind == Kind::NonZero;
  const Int sign = kind != Kind::NonNegative && polynomial.terms().front().coefficient < 0 ? -1 : 1;
  return {kind,
          polynomial.map_coefficients([&](const Term& term) { return sign * floor_divide(term.coefficient, content); }),
          {}};
}

Formula Formula::join(Kind kind, const std::vector<Formula>& parts) {
  const bool deciding = kind == Kind::Any;
  std::vector<Formula> flat;
  for (const Formula& part : parts) {
    if (deciding ? part.is_true() : part.is_false()) return deciding;
    for (const Formula& piece : part.kind() == kind ? llvm::ArrayRef(part.parts()) : llvm::ArrayRef(part)) {
      if (llvm::is_contained(flat, piece)) continue;
      if (llvm::any_of(flat, [&](const Formula& earlier) { return opposes(earlier, piece); })) return deciding;
      flat.push_back(piece);
    }
  }
  if (flat.size() == 1) return flat.front();
  return {kind, 0, std::move(flat)};
}

Formula Formula::all(const std::vector<Formula>& parts) { return join(Kind::All, parts); }

Formula Formula::any(const std::vector<Formula>& parts) {
  Formula joined = join(Kind::Any, parts);
  if (joined.kind() != Kind::Any || joined.is_false()) return joined;
  // What all the paths to a join have in common comes out in front, which undoes the branch that parted them.
  std::vector<Formula> common = joined.parts().front().conjuncts();
  for (const Formula& part : llvm::drop_begin(joined.parts())) {
    const std::vector<Formula> conjuncts = part.conjuncts();
    std::erase_if(common, [&](const Formula& shared) { return !llvm::is_contained(conjuncts, shared); });
  }
  if (common.empty()) return joined;
  std::vector<Formula> rests;
  for (const Formula& part : joined.parts()) {
    std::vector<Formula> conjuncts = part.conjuncts();
    std::erase_if(conjuncts, [&](const Formula& conjunct) { return llvm::is_contained(common, conjunct); });
    rests.push_back(all(conjuncts));
  }
  common.push_back(any(rests));
  return all(common);
}

Formula Formula::map(llvm::function_ref<Polynomial(const Polynomial&)> rewrite) const {
  if (is_literal()) {
    const Polynomial rewritten = rewrite(polynomial());
    return rewritten == polynomial() ? *this : compare(kind(), rewritten);
  }
  std::vector<Formula> mapped;
  mapped.reserve(parts().size());
  for (const Formula& part : parts()) mapped.push_back(part.map(rewrite));
  return mapped == parts() ? *this : join(kind(), mapped);
}

Formula Formula::operator!() const {
  if (kind() == Kind::NonNegative) return {kind(), -polynomial() - 1, {}};
  if (is_literal()) return {kind() == Kind::Zero ? Kind::NonZero : Kind::Zero, polynomial(), {}};
  std::vector<Formula> negated;
  negated.reserve(parts().size());
  for (const Formula& part : parts()) negated.push_back(!part);
  return {kind() == Kind::All ? Kind::Any : Kind::All, 0, std::move(negated)};
}

bool Formula::operator==(const Formula& other) const {
  return node_ == other.node_ || (hash() == other.hash() && kind() == other.kind() &&
                                  polynomial() == other.polynomial() && parts() == other.parts());
}

Formula within(const Polynomial& value, const Interval& range) {
  return (range.has_low() ? at_most(range.low, value) : true) && (range.has_high() ? at_most(value, range.high) : true);
}

}  // namespace oxide::prover
