// What a run of the plugin is asked to do.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "manifest/model.hpp"

namespace oxide::frontend {

/// Defining it stands for `-fplugin-arg-oxide-check-cuda` in clangd, which drops the arguments of plugins.
inline constexpr const char* kCheckCudaMacro = "__OXIDE_CHECK_CUDA__";

struct Options {
  /// Also check plain `__global__` kernels.
  bool check_cuda = false;
  /// Where to write the manifest, if anywhere.
  std::string manifest_path;
  /// Check only the kernels of this name, which may leave out namespaces and template arguments.
  std::string kernel;
  /// The launch to check for. Without them, the proof is for every launch.
  std::optional<manifest::Extents> block;
  std::optional<manifest::Extents> grid;
  std::optional<std::uint32_t> shared_bytes;
};

}  // namespace oxide::frontend
