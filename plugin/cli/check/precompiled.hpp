// CUDA's headers, parsed once and kept in the user's cache folder. They are most of the time of a small check.
#pragma once

#include <filesystem>
#include <optional>

#include "cli/process.hpp"

namespace oxide::cli {

/// The precompiled header for a `device_job`, made now if need be. Nothing, if the cache cannot be written.
std::optional<std::filesystem::path> precompiled_cuda_headers(const CommandLine& job);

}  // namespace oxide::cli
