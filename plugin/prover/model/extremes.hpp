// The largest value that any thread gives a polynomial, in terms of the launch alone.
#pragma once

#include "prover/model/facts.hpp"

namespace oxide::prover {

/// The polynomial is at most the greatest of these.
using UpperBound = std::vector<Polynomial>;

/// Each of the results is a bound by itself, and those that follow the nearest conditions come first.
std::vector<UpperBound> upper_bounds(const Polynomial& value, Site site, Terms& terms, Facts& facts,
                                     size_t most_results);

}  // namespace oxide::prover
