// Accesses gathered so that one question can settle many of them.
#pragma once

#include "prover/checks/positions.hpp"

namespace oxide::prover {

/// Accesses to one object, at one position, whose addresses differ only by constants.
struct Footprint {
  /// Covers them all, and stands where the first does.
  Access hull;
  std::vector<const Access*> members;
  Position position;
  /// Equal for footprints whose `outline` is.
  unsigned pattern = 0;
  /// The hull, wherever it may stand: in any iteration of any loop, and under no condition.
  Access outline;
};

/// By object, for those objects that threads share and that something untrusted writes.
std::map<ObjectId, std::vector<Footprint>> gather_footprints(Model& model, const Positions& positions);

}  // namespace oxide::prover
