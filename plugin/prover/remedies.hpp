// Guesses at the fact that a failed proof was missing. Each is believed only once a proof goes through with it.
#pragma once

#include "prover/model/model.hpp"

namespace oxide::prover {

/// That the signed arguments by which the address of a store is divided are not negative.
std::vector<Premise> divisor_signs(const Kernel& kernel);

/// That the signed arguments which the doubts involve are not negative, and that a kernel which never asks for its
/// block's index is meant for one block.
std::vector<Premise> usual_premises(Model& model);

/// Likeliest first. None if the kernel states its shape, or if no doubt could turn on it.
std::vector<manifest::Extents> block_shapes(const Model& model);

/// A condition on the arguments that settles the doubt.
std::optional<std::string> condition_against(Model& model, const Doubt& doubt);

}  // namespace oxide::prover
