// Polynomials and formulas in the grammar of contracts.
#pragma once

#include "prover/arithmetic/terms.hpp"

namespace oxide::prover {

/// Whether a launcher can work the atom out.
bool can_spell(const Terms& terms, AtomId atom);
bool can_spell(const Terms& terms, llvm::ArrayRef<AtomId> atoms);

std::string spell(const Terms& terms, const Polynomial& polynomial);
std::string spell(const Terms& terms, const Formula& formula);

}  // namespace oxide::prover
