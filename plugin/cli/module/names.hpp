// The C++ names of modules.
#pragma once

#include <filesystem>
#include <string>

namespace oxide::cli {

/// Whether it can name a namespace at global scope.
bool is_module_name(const std::string& name);

/// The file's stem, with `_` for whatever a name cannot hold: "2d-blur.cu" gives "_2d_blur".
std::string module_name_for(const std::filesystem::path& file);

/// The symbol of the module's `oxide::ModuleImage`.
inline std::string image_symbol(const std::string& module_name) { return "oxide_module_" + module_name; }

}  // namespace oxide::cli
