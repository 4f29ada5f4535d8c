#include "runtime/contract.hpp"

#include <algorithm>
#include <oxide/host/error.hpp>

#include "runtime/hazards.hpp"

namespace oxide::detail {
namespace {

using manifest::Extents;
using std::to_string;

// The same on every GPU that CUDA 13 supports.
constexpr Extents kLargestBlock{1024, 1024, 64};
constexpr Extents kLargestGrid{INT32_MAX, 65'535, 65'535};

Extents to_extents(const Dim3& dim) { return {dim.x, dim.y, dim.z}; }

std::string spell(const Extents& extents) {
  return to_string(extents[0]) + " x " + to_string(extents[1]) + " x " + to_string(extents[2]);
}

bool exceeds(const Extents& extents, const Extents& limit) {
  return extents[0] > limit[0] || extents[1] > limit[1] || extents[2] > limit[2];
}

std::uint64_t divide_up(std::uint64_t count, std::uint64_t each) { return count / each + (count % each != 0); }

bool is_from_num_elems(const LaunchConfig& config) {
  const auto original = LaunchConfig::for_num_elems(config.num_elems);
  return config.grid_dim == original.grid_dim && config.block_dim == original.block_dim;
}

}  // namespace

Contract::Contract(const manifest::Kernel& kernel, const Function& function)
    : kernel_(kernel), function_(function), limits_(function.limits()) {
  if (kernel.launch_bounds) limits_.threads = std::min(limits_.threads, kernel.launch_bounds->max_threads);
  for (const std::string& condition : kernel.contract.expects) {
    clauses_.push_back({{condition, kernel.scalars}, "it expects " + condition});
  }
  for (const auto& [condition, reason] : kernel.contract.inferred) {
    clauses_.push_back({{condition, kernel.scalars}, condition + " is required, because " + reason});
  }
}

LaunchShape Contract::block_shape(const LaunchConfig& config) const {
  if (!limits_.lacks.empty()) refuse("the CPU executor cannot run " + limits_.lacks);
  if (config.shared_mem_bytes > limits_.dynamic_shared_bytes) {
    refuse("it is given " + to_string(config.shared_mem_bytes) +
           " bytes of dynamic shared memory, and there is room for " + to_string(limits_.dynamic_shared_bytes));
  }
  LaunchShape shape{to_extents(config.grid_dim), to_extents(config.block_dim), to_extents(config.cluster_dim),
                    static_cast<std::uint32_t>(config.shared_mem_bytes)};
  if (kernel_.cluster && config.cluster_dim == Dim3{}) shape.cluster = *kernel_.cluster;
  check_cluster(shape.cluster);
  if (is_from_num_elems(config)) fit(shape, config.num_elems);
  check_block(shape.block);
  return shape;
}

void Contract::fit(LaunchShape& shape, std::size_t elements) const {
  shape.block = kernel_.contract.block.value_or(Extents{std::min(shape.block[0], limits_.threads), 1, 1});
  const std::uint64_t clusters =
      divide_up(elements, std::max<std::uint64_t>(1, volume(shape.block) * shape.cluster[0]));
  shape.grid[0] = Dim3(clusters * shape.cluster[0]).x;
}

void Contract::check_block(const Extents& block) const {
  if (kernel_.contract.block && block != *kernel_.contract.block) {
    refuse("its block must be " + spell(*kernel_.contract.block) + ", not " + spell(block));
  }
  if (exceeds(block, kLargestBlock) || volume(block) == 0) {
    refuse("the block " + spell(block) + " is not between 1 x 1 x 1 and " + spell(kLargestBlock));
  }
  if (volume(block) > limits_.threads) {
    const bool is_declared = kernel_.launch_bounds && kernel_.launch_bounds->max_threads == limits_.threads;
    refuse("the block has " + to_string(volume(block)) + " threads, and " +
           (is_declared ? "its launch_bounds allow " : "the device can run ") + to_string(limits_.threads));
  }
  check_rank("block", block);
}

void Contract::check_cluster(const Extents& cluster) const {
  if (kernel_.cluster && cluster != *kernel_.cluster) {
    refuse("its cluster must be " + spell(*kernel_.cluster) + ", not " + spell(cluster));
  }
  const std::uint32_t most = limits_.cluster_blocks;
  if (exceeds(cluster, {most, most, most}) || volume(cluster) == 0 || volume(cluster) > most) {
    refuse("the cluster is " + spell(cluster) + ", and the device takes from 1 to " + to_string(most) +
           " blocks in one");
  }
}

void Contract::check_grid(const LaunchShape& shape) const {
  const Extents& grid = shape.grid;
  if (exceeds(grid, kLargestGrid)) refuse("the grid " + spell(grid) + " is larger than " + spell(kLargestGrid));
  check_rank("grid", grid);
  for (std::size_t i = 0; i < grid.size(); ++i) {
    if (shape.cluster[i] != 1 && grid[i] % shape.cluster[i] != 0) {
      refuse("the grid " + spell(grid) + " is not a multiple of the cluster " + spell(shape.cluster));
    }
  }
  if (!kernel_.cooperative) return;
  if (const std::uint32_t most = function_.resident_blocks(shape); volume(grid) > most) {
    refuse("the cooperative grid has " + to_string(volume(grid)) + " blocks, and " + to_string(most) + " fit at once");
  }
}

void Contract::check_rank(const char* what, const Extents& extents) const {
  const int rank = kernel_.contract.rank;
  for (int i = std::max(rank, 0); i < 3; ++i) {
    if (extents[i] <= 1) continue;
    refuse(std::string("the ") + what + " is " + spell(extents) + ", but the kernel has rank " + to_string(rank) +
           ", so its extent along " + "xyz"[i] + " must be 1");
  }
}

void Contract::check_regions(std::span<const Range> ranges) const {
  const auto access = [&](std::size_t i) {
    return Access::to(ranges[i], kernel_.regions[i].access == manifest::Access::Write);
  };
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    if (ranges[i].empty()) continue;
    const manifest::Region& region = kernel_.regions[i];
    if ((access(i).begin & (region.element_alignment - 1)) != 0) {
      refuse("'" + region.name + "' is not aligned to " + to_string(region.element_alignment) + " bytes");
    }
    for (std::size_t earlier = 0; earlier < i; ++earlier) {
      if (!access(i).conflicts_with(access(earlier))) continue;
      const auto [written, other] = access(i).writes ? std::pair(i, earlier) : std::pair(earlier, i);
      refuse("it writes '" + kernel_.regions[written].name + "', which overlaps '" + kernel_.regions[other].name + "'");
    }
  }
}

void Contract::check_clauses(const std::byte* arguments, const LaunchShape& shape) const {
  for (const auto& [condition, demand] : clauses_) {
    if (!condition.holds(arguments, shape)) refuse(demand + "; here " + condition.describe_values(arguments, shape));
  }
}

void Contract::refuse(const std::string& cause) const {
  throw LaunchError("cannot launch kernel '" + kernel_.name + "': " + cause);
}

}  // namespace oxide::detail
