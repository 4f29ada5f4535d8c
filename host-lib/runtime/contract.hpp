// Checks a launch against what the proof assumed and what the device allows. Every refusal is a LaunchError.
#pragma once

#include <cstddef>
#include <oxide/host/launch_config.hpp>
#include <span>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "manifest/condition.hpp"
#include "manifest/model.hpp"

namespace oxide::detail {

class Contract {
 public:
  /// Throws std::invalid_argument if a clause cannot be read.
  Contract(const manifest::Kernel& kernel, const Function& function);

  /// Fits a config from `for_num_elems` to the kernel, and checks all but the grid.
  LaunchShape block_shape(const LaunchConfig& config) const;
  void check_grid(const LaunchShape& shape) const;
  /// Alignment and overlap, with one range for each of the manifest's regions.
  void check_regions(std::span<const Range> ranges) const;
  void check_clauses(const std::byte* arguments, const LaunchShape& shape) const;

  [[noreturn]] void refuse(const std::string& cause) const;

 private:
  struct Clause {
    manifest::Condition condition;
    std::string demand;
  };

  void fit(LaunchShape& shape, std::size_t elements) const;
  void check_block(const manifest::Extents& block) const;
  void check_cluster(const manifest::Extents& cluster) const;
  void check_rank(const char* what, const manifest::Extents& extents) const;

  const manifest::Kernel& kernel_;
  const Function& function_;
  FunctionLimits limits_;
  std::vector<Clause> clauses_;
};

}  // namespace oxide::detail
