// NAME.oxide.o: a module's code, as the `oxide::ModuleImage` that the host library loads.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/module/source.hpp"

namespace oxide::cli {

struct ObjectSettings {
  std::string module_name;
  std::uint64_t interface_hash = 0;
  bool sanitize = false;
  bool debug = false;
};

std::string generate_object(const std::vector<DeviceCode>& codes, const ObjectSettings& settings);

}  // namespace oxide::cli
