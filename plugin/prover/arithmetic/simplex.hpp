// Linear programming in exact arithmetic, with each monomial as a variable of its own.
#pragma once

#include <vector>

#include "prover/arithmetic/polynomial.hpp"

namespace oxide::prover {

/// Whether no rational values make all the polynomials non-negative. Adds the steps that it took to `work`.
bool is_infeasible(const std::vector<Polynomial>& non_negative, std::uint64_t& work);

}  // namespace oxide::prover
