// Between coordinates and positions, counting along x first.
#pragma once

#include <array>
#include <cstdint>

#include "cpu/executor.hpp"

namespace oxide::cpu {

using Extents = std::array<std::uint32_t, 3>;

inline std::uint64_t volume(const Extents& extents) { return std::uint64_t{extents[0]} * extents[1] * extents[2]; }

inline std::uint64_t linear(const Extents& index, const Extents& extents) {
  return (std::uint64_t{index[2]} * extents[1] + index[1]) * extents[0] + index[0];
}

inline Extents coordinates(std::uint64_t position, const Extents& extents) {
  if (position < extents[0]) return {static_cast<std::uint32_t>(position), 0, 0};
  const std::uint64_t row = position / extents[0];
  return {static_cast<std::uint32_t>(position % extents[0]), static_cast<std::uint32_t>(row % extents[1]),
          static_cast<std::uint32_t>(row / extents[1])};
}

inline Extents divided(const Extents& a, const Extents& b) { return {a[0] / b[0], a[1] / b[1], a[2] / b[2]}; }

/// The grid, counted in clusters.
inline Extents cluster_grid(const Launch& launch) { return divided(launch.grid, launch.cluster); }

inline std::uint64_t cluster_of(std::uint64_t block, const Launch& launch) {
  return linear(divided(coordinates(block, launch.grid), launch.cluster), cluster_grid(launch));
}

}  // namespace oxide::cpu
