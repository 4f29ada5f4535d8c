// Brings a kernel into the form that the prover reads, with passes that draw nothing from undefined behaviour.
#pragma once

#include <optional>

#include "ir/flatten.hpp"
#include "prover/prepare/dimensions.hpp"

namespace oxide::prover {

std::optional<ir::FlattenFailure> prepare(const Task& task, DimensionsRead& read);

}  // namespace oxide::prover
