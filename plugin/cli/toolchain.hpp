// Where oxide's own files, Clang and the CUDA Toolkit are, and the flags with which kernel files are compiled.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace oxide::cli {

inline constexpr const char* kDefaultArchitecture = "sm_90";

/// The folder above this program's, which holds `include/` and `lib/`.
const std::filesystem::path& prefix();
std::filesystem::path plugin_library();

/// A program of the LLVM that oxide was built with, such as "clang++" or "clangd".
std::filesystem::path llvm_tool(std::string_view name);

/// $CUDA_PATH if it is set, else the toolkit that oxide was built with if it is still there, else /usr/local/cuda.
const std::filesystem::path& cuda_root();

/// "90a" and "sm_90a" both give "sm_90a". Throws if oxide cannot compile for it.
std::string canonical_architecture(std::string_view name);

/// Clang's flags for a kernel file, less the side to compile. The CUDA headers can be found, but are not included.
std::vector<std::string> kernel_flags(const std::string& architecture);

}  // namespace oxide::cli
