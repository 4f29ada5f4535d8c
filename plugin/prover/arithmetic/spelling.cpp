#include "prover/arithmetic/spelling.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <stdexcept>

#include "manifest/expression.hpp"

namespace oxide::prover {
namespace {

std::string grouped(const std::string& text) { return text.find(' ') == std::string::npos ? text : "(" + text + ")"; }

std::string text_of(const Terms& terms, const Polynomial& polynomial);

std::string spell_term(const Terms& terms, const Term& term) {
  std::vector<std::string> factors;
  if (magnitude(term.coefficient) != 1 || term.monomial.is_one())
    factors.push_back(to_string(magnitude(term.coefficient)));
  for (const AtomId id : llvm::reverse(term.monomial)) {
    const Atom& atom = terms[id];
    if (atom.kind == AtomKind::Input) {
      factors.push_back(atom.name);
      continue;
    }
    const std::string division = grouped(text_of(terms, atom.operands[0])) +
                                 (atom.kind == AtomKind::Quotient ? " / " : " % ") +
                                 grouped(text_of(terms, atom.operands[1]));
    factors.push_back(factors.empty() && term.monomial.is_linear() ? division : grouped(division));
  }
  return llvm::join(factors, " * ");
}

std::string text_of(const Terms& terms, const Polynomial& polynomial) {
  std::string text;
  for (const bool positive : {true, false}) {
    for (const Term& term : polynomial.terms()) {
      if ((term.coefficient > 0) != positive) continue;
      text += (text.empty() ? (positive ? "" : "-") : (positive ? " + " : " - ")) + spell_term(terms, term);
    }
  }
  return text.empty() ? "0" : text;
}

std::string text_of(const Terms& terms, const Formula& formula) {
  using Kind = Formula::Kind;
  if (formula.is_true() || formula.is_false()) return formula.is_true() ? "0 == 0" : "0 != 0";
  if (!formula.is_literal()) {
    std::vector<std::string> parts;
    for (const Formula& part : formula.parts())
      parts.push_back(part.is_literal() ? text_of(terms, part) : grouped(text_of(terms, part)));
    return llvm::join(parts, formula.kind() == Kind::All ? " && " : " || ");
  }
  const Polynomial& value = formula.polynomial();
  Polynomial larger = value.map_coefficients([](const Term& term) { return std::max<Int>(term.coefficient, 0); });
  Polynomial smaller = larger - value;
  if (formula.kind() != Kind::NonNegative)
    return text_of(terms, larger) + (formula.kind() == Kind::Zero ? " == " : " != ") + text_of(terms, smaller);
  // The grammar has no number as large as 2^64.
  if (larger.constant() == power_of_two(64)) std::tie(larger, smaller) = std::pair(larger - 1, smaller - 1);
  if (smaller.as_constant()) return text_of(terms, larger) + " >= " + text_of(terms, smaller);
  return text_of(terms, smaller) + " <= " + text_of(terms, larger);
}

}  // namespace

bool can_spell(const Terms& terms, AtomId atom) {
  const Atom& described = terms[atom];
  if (described.kind == AtomKind::Input) return !described.name.empty();
  if (described.kind != AtomKind::Quotient && described.kind != AtomKind::Remainder) return false;
  const bool rounds_as_contracts_do =
      described.rounding == Rounding::TowardsZero || terms.range(described.operands[0]).low >= 0;
  // Wrapping round 64 bits is a remainder by a number that the grammar lacks.
  const bool has_small_divisor = described.operands[1] != power_of_two(64);
  return rounds_as_contracts_do && has_small_divisor && can_spell(terms, described.arguments());
}

bool can_spell(const Terms& terms, llvm::ArrayRef<AtomId> atoms) {
  return llvm::all_of(atoms, [&](AtomId atom) { return can_spell(terms, atom); });
}

std::optional<std::string> spell(const Terms& terms, const Formula& formula) {
  std::string text = text_of(terms, formula);
  return fits_the_grammar(text) ? std::optional(std::move(text)) : std::nullopt;
}

bool fits_the_grammar(const std::string& condition) {
  try {
    manifest::parse_expression(condition);
    return true;
  } catch (const std::invalid_argument&) {
    return false;
  }
}

}  // namespace oxide::prover
