// The shape of a launch.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace oxide {

/// Takes integers of any type. One that is negative or too large becomes an extent that every launch refuses.
struct Dim3 {
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;

  constexpr Dim3() = default;
  template <std::integral Width, std::integral Height = int, std::integral Depth = int>
  constexpr Dim3(Width width, Height height = 1, Depth depth = 1)
      : x(extent(width)), y(extent(height)), z(extent(depth)) {}

  friend constexpr bool operator==(const Dim3&, const Dim3&) = default;

 private:
  static constexpr std::uint32_t extent(std::integral auto value) {
    return static_cast<std::uint64_t>(+value) > UINT32_MAX ? UINT32_MAX : static_cast<std::uint32_t>(+value);
  }
};

struct LaunchConfig {
  /// A grid with no blocks launches nothing.
  Dim3 grid_dim{};
  Dim3 block_dim{};
  std::size_t shared_mem_bytes = 0;
  /// For a kernel with no `oxide::cluster_launch`.
  Dim3 cluster_dim{};
  /// Left by `for_num_elems`, so that the launcher can fit the shape to the kernel.
  std::size_t num_elems = 0;

  /// At least `count` threads along x, in blocks of 256 unless the kernel's attributes ask for others.
  static constexpr LaunchConfig for_num_elems(std::size_t count) {
    constexpr std::size_t kThreads = 256;
    return {.grid_dim = count / kThreads + (count % kThreads != 0), .block_dim = kThreads, .num_elems = count};
  }

  friend constexpr bool operator==(const LaunchConfig&, const LaunchConfig&) = default;
};

}  // namespace oxide
