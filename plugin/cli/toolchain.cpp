#include "cli/toolchain.hpp"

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

fs::path llvm_tool(std::string_view name) { return fs::path(OXIDE_LLVM_TOOLS) / name; }

const fs::path& cuda_root() {
  static const fs::path root = []() -> fs::path {
    if (const char* chosen = std::getenv("CUDA_PATH"); chosen && *chosen) return chosen;
    return fs::exists(OXIDE_CUDA_ROOT) ? OXIDE_CUDA_ROOT : "/usr/local/cuda";
  }();
  return root;
}

std::string canonical_architecture(std::string_view name) {
  std::string canonical = (name.starts_with("sm_") ? "" : "sm_") + std::string(name);
  if (std::ranges::find(kArchitectures, canonical) == kArchitectures.end()) {
    throw std::runtime_error("'" + std::string(name) + "' is not an architecture that oxide compiles for; use one of " +
                             llvm::join(kArchitectures, ", "));
  }
  return canonical;
}

std::vector<std::string> kernel_flags(const std::string& architecture) {
  return {
      "-xcuda", "-std=c++20", "-nocudainc", "--cuda-path=" + cuda_root().string(), "--cuda-gpu-arch=" + architecture,
      // Clang 22 knows CUDA up to 12.9, whose PTX lacks the newest architectures.
      architecture == "sm_88" || architecture.starts_with("sm_110") ? "--cuda-feature=+ptx90" : "--cuda-feature=+ptx88",
      "-Wno-unknown-cuda-version", "-I" + (prefix() / "include").string(),
      "-isystem" + (cuda_root() / "include").string(), "-isystem" + (cuda_root() / "include/cccl").string()};
}

}  // namespace oxide::cli
