// NAME.oxide.hpp: a module's typed launchers.
#pragma once

#include <optional>
#include <string>

#include "manifest/model.hpp"

namespace oxide::cli {

/// Why the module can have no header, and what to change, if that is so.
std::optional<std::string> obstacle_to_header(const manifest::Manifest& manifest);

/// Throws if two kernels would get the same method.
std::string generate_header(const std::string& module_name, const manifest::Manifest& manifest);

}  // namespace oxide::cli
