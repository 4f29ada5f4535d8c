// Every access lies within one object that may be accessed so, and is aligned.
#pragma once

#include "prover/model/uniformity.hpp"

namespace oxide::prover {

/// Adds to the model's doubts.
void check_bounds(Model& model, Uniformity& uniformity);

/// Checked subscripts, which trap and so need no proof. Adds the shared memory that they need to the contract, and
/// gives doubts about those that look bound to fail: only a witness makes one of these count.
std::vector<Doubt> review_checked_subscripts(Model& model);

}  // namespace oxide::prover
