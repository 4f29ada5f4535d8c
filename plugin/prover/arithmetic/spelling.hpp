// Polynomials and formulas in the grammar of contracts.
#pragma once

#include "prover/arithmetic/terms.hpp"

namespace oxide::prover {

/// Whether a launcher can work the atom out.
bool can_spell(const Terms& terms, AtomId atom);
bool can_spell(const Terms& terms, llvm::ArrayRef<AtomId> atoms);

/// Nothing if the grammar cannot hold it: a number is too large, or the text too long.
std::optional<std::string> spell(const Terms& terms, const Formula& formula);

bool fits_the_grammar(const std::string& condition);

}  // namespace oxide::prover
