// One launch of any kernel, with arguments that are made up from its manifest.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "cpu/executor.hpp"
#include "manifest/model.hpp"

namespace oxide::test {

struct Trial {
  /// By the names of contracts: "blockDim.x", "n", "a.len()". For "a.data()" it is how far the slice is from aligned.
  std::map<std::string, std::int64_t> values;
  /// Fills the read-only slices with small numbers; otherwise all memory is zero.
  bool random_input = false;

  std::string describe() const;
};

/// It may break the contract.
Trial random_trial(const manifest::Kernel& kernel, std::mt19937_64& random);

/// What the witness leaves out is harmless: extents of 1, zeros, and long slices.
Trial witness_trial(const manifest::Kernel& kernel, const std::vector<std::pair<std::string, std::int64_t>>& witness);

/// Whether it can be run in a moment.
bool is_small(const manifest::Kernel& kernel, const Trial& trial);

/// As the launcher would decide.
bool is_admitted(const manifest::Kernel& kernel, const Trial& trial);

/// Throws std::runtime_error if the executor lacks one of the kernel's operations.
std::optional<cpu::Fault> run(const cpu::Image& image, const manifest::Kernel& kernel, const Trial& trial);

/// Whether it is what a proof rules out, and not a clean trap or a wait.
bool breaks_promise(const cpu::Fault& fault);

}  // namespace oxide::test
