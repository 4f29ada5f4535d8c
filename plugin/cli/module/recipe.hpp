// The one way from kernel files to a module. `compile`, `build`, `run`, `debug` and CMake all come through here.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/module/source.hpp"

namespace oxide::cli {

struct ModuleRequest {
  std::string name;
  std::vector<std::filesystem::path> sources;
  /// From the oldest to the newest. There may be none if `cpu` is set.
  std::vector<std::string> architectures;
  bool cpu = false;
  /// Gives the CPU code the race detector.
  bool sanitize = false;
  SourceSettings settings;
};

/// The contents of a module's files.
struct BuiltModule {
  std::string header;
  std::string manifest;
  std::string object;
  std::string make_rules;
};

/// Prints Clang's warnings. Throws CompileError if it refuses a file.
BuiltModule build_module(const ModuleRequest& request, const TemporaryFolder& scratch);

}  // namespace oxide::cli
