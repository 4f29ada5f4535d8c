// What a kernel reads of the shape of its launch.
#pragma once

#include <array>

#include "prover/prover.hpp"

namespace oxide::prover {

/// Which dimensions of the launch the kernel's own code asks about.
struct DimensionsRead {
  std::array<bool, 3> block{};
  std::array<bool, 3> grid{};
  bool uses_warps = false;
  bool uses_clusters = false;
};

/// Known extents also become constants, which gives more loops a known number of trips.
DimensionsRead read_dimensions(const Task& task);

}  // namespace oxide::prover
