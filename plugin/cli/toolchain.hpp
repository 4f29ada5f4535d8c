// Where oxide's own files, Clang and the CUDA Toolkit are, and the flags with which kernel files are compiled.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace oxide::cli {

inline constexpr const char* kDefaultArchitecture = "sm_90";

/// The folder above this program's, which holds `include/` and `lib/`.
const std::filesystem::path& prefix();
std::filesystem::path plugin_library();
/// The project that `oxide new` copies.
std::filesystem::path starter_folder();

/// A program of the LLVM that oxide was built with, such as "clang++" or "clangd".
std::filesystem::path llvm_tool(std::string_view name);

/// $CUDA_PATH if it is set, else the toolkit that oxide was built with if it is still there, else /usr/local/cuda.
const std::filesystem::path& cuda_root();

/// Throws unless `cuda_root()` has what compiling needs.
void require_cuda_toolkit();

/// "90a" and "sm_90a" both give "sm_90a". Throws if oxide cannot compile for it.
std::string canonical_architecture(std::string_view name);

/// The newest architecture whose code, or PTX, runs on a GPU of this one. Empty if the GPU is too old.
std::optional<std::string> architecture_for(std::string_view gpu);

/// From the oldest to the newest, each once.
void sort_architectures(std::vector<std::string>& architectures);

std::vector<std::string> cuda_include_flags();

/// What a program links to get the host library.
std::vector<std::string> host_library_flags();

/// False for plain CUDA, which expects CUDA's headers without asking for them.
bool uses_oxide(std::string_view source);

/// Clang's flags for a kernel file, less the side to compile. The CUDA headers can be found, but are not included.
std::vector<std::string> kernel_flags(const std::string& architecture);

}  // namespace oxide::cli
