// NAME.oxide.o: a module's code, as the `oxide::ModuleImage` that the host library loads.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/module/source.hpp"

namespace oxide::cli {

/// One source file, compiled for one target.
struct DeviceCode {
  std::uint32_t unit = 0;
  Target target;
  Compilation compilation;
  /// Empty for the CPU.
  std::string cubin;
};

struct ObjectSettings {
  std::string module_name;
  std::uint64_t interface_hash = 0;
  bool sanitize = false;
  bool debug = false;
};

std::string generate_object(const std::vector<DeviceCode>& codes, const ObjectSettings& settings);

}  // namespace oxide::cli
