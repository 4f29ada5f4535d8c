#include "cli/toolchain.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <stdexcept>

namespace oxide::cli {
namespace {

namespace fs = std::filesystem;

/// What both Clang 22 and CUDA 13's ptxas take.
constexpr auto kArchitectures = std::to_array<llvm::StringRef>(
    {"sm_75", "sm_80", "sm_86", "sm_87", "sm_88", "sm_89", "sm_90", "sm_90a", "sm_100", "sm_100a", "sm_103", "sm_103a",
     "sm_110", "sm_110a", "sm_120", "sm_120a", "sm_121", "sm_121a"});

}  // namespace

const fs::path& prefix() {
  static const fs::path folder = fs::path(llvm::sys::fs::getMainExecutable("", nullptr)).parent_path().parent_path();
  return folder;
}

fs::path plugin_library() { return prefix() / "lib/liboxide.so"; }

fs::path starter_folder() { return prefix() / "share/oxide/starter"; }

fs::path llvm_tool(std::string_view name) { return fs::path(OXIDE_LLVM_TOOLS) / name; }

const fs::path& cuda_root() {
  static const fs::path root = []() -> fs::path {
    if (const char* chosen = std::getenv("CUDA_PATH"); chosen && *chosen) return chosen;
    return fs::exists(OXIDE_CUDA_ROOT) ? OXIDE_CUDA_ROOT : "/usr/local/cuda";
  }();
  return root;
}

void require_cuda_toolkit() {
  for (const char* part : {"bin/ptxas", "nvvm/libdevice/libdevice.10.bc"}) {
    if (fs::exists(cuda_root() / part)) continue;
    throw std::runtime_error("the CUDA Toolkit in '" + cuda_root().string() + "' has no " + part +
                             "; install CUDA 13, or set CUDA_PATH to its folder");
  }
}

std::string canonical_architecture(std::string_view name) {
  std::string canonical = (name.starts_with("sm_") ? "" : "sm_") + std::string(name);
  if (std::ranges::find(kArchitectures, canonical) == kArchitectures.end()) {
    throw std::runtime_error("'" + std::string(name) + "' is not an architecture that oxide compiles for; use one of " +
                             llvm::join(kArchitectures, ", "));
  }
  return canonical;
}

std::optional<std::string> architecture_for(std::string_view gpu) {
  for (const llvm::StringRef known : llvm::reverse(kArchitectures)) {
    if (known == llvm::StringRef(gpu) || (!known.ends_with("a") && known.compare_numeric(gpu) < 0)) return known.str();
  }
  return std::nullopt;
}

void sort_architectures(std::vector<std::string>& architectures) {
  llvm::sort(architectures,
             [](llvm::StringRef left, llvm::StringRef right) { return left.compare_numeric(right) < 0; });
  architectures.erase(llvm::unique(architectures), architectures.end());
}

std::vector<std::string> cuda_include_flags() {
  return {"-isystem" + (cuda_root() / "include").string(), "-isystem" + (cuda_root() / "include/cccl").string()};
}

std::vector<std::string> host_library_flags() {
  return {prefix() / "lib/liboxide_host.a", prefix() / "lib/liboxide_manifest.a", "-ldl", "-pthread"};
}

bool uses_oxide(std::string_view source) {
  return llvm::StringRef(source).contains("oxide::") || llvm::StringRef(source).contains("oxide/");
}

std::vector<std::string> kernel_flags(const std::string& architecture) {
  // Clang 22 knows CUDA up to 12.9, whose PTX lacks these architectures.
  const bool needs_ptx_9 = architecture == "sm_88" || architecture.starts_with("sm_110");
  std::vector<std::string> flags{"-xcuda",
                                 "-std=c++20",
                                 "-nocudainc",
                                 "--cuda-path=" + cuda_root().string(),
                                 "--cuda-gpu-arch=" + architecture,
                                 needs_ptx_9 ? "--cuda-feature=+ptx90" : "--cuda-feature=+ptx88",
                                 "-Wno-unknown-cuda-version",
                                 "-I" + (prefix() / "include").string()};
  llvm::append_range(flags, cuda_include_flags());
  return flags;
}

}  // namespace oxide::cli
