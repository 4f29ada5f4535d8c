#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/WithColor.h>

#include "cli/command.hpp"
#include "cli/gpu.hpp"
#include "cli/module/recipe.hpp"
#include "cli/toolchain.hpp"

namespace oxide::cli {
namespace {

namespace fs = std::filesystem;
using llvm::formatv;

int run(const TrailingArguments&);

Command command({.name = "doctor",
                 .usage = "",
                 .summary = "Check Clang, the CUDA Toolkit, the driver and the GPU, and say how to mend each",
                 .examples = "oxide doctor\nCUDA_PATH=/opt/cuda-13.0 oxide doctor",
                 .run = run});

constexpr int kCudaMajor = 13;

enum class Need { Required, Optional };

/// Prints what `examine` returns, or what it throws and then the fix. Returns whether oxide can work so.
bool check(llvm::StringRef part, Need need, const std::string& fix, llvm::function_ref<std::string()> examine) {
  const auto print = [&](llvm::raw_ostream::Colors colour, llvm::StringRef state, llvm::StringRef detail) {
    llvm::WithColor(llvm::outs(), colour, /*Bold=*/true) << llvm::left_justify(state, 9);
    llvm::outs() << llvm::left_justify(part, 14) << detail << "\n";
  };
  try {
    print(llvm::raw_ostream::GREEN, "ok", examine());
    return true;
  } catch (const std::exception& error) {
    const bool is_required = need == Need::Required;
    print(is_required ? llvm::raw_ostream::RED : llvm::raw_ostream::YELLOW, is_required ? "error" : "warning",
          error.what());
    llvm::outs().indent(23) << "fix: " << fix << "\n";
    return !is_required;
  }
}

void require(bool holds, const std::string& problem) {
  if (!holds) throw std::runtime_error(problem);
}

std::string version_of(const fs::path& tool, const TemporaryFolder& scratch) {
  require_file(tool);
  const std::string output = run_tool({tool, "--version"}, "asking '" + tool.string() + "' for its version", scratch);
  llvm::SmallVector<llvm::StringRef> match;
  require(llvm::Regex("(version|release) ([0-9.]*[0-9])").match(output, &match),
          "'" + tool.string() + "' gives no version");
  return match[2].str();
}

std::string examine_installation() {
  for (const fs::path& file :
       {plugin_library(), prefix() / "lib/liboxide_host.a", prefix() / "include/oxide/device.hpp"}) {
    require_file(file);
  }
  return prefix();
}

std::string examine_llvm_tool(const char* name, const TemporaryFolder& scratch) {
  const std::string version = version_of(llvm_tool(name), scratch);
  require(version.starts_with(formatv("{0}.{1}.", LLVM_VERSION_MAJOR, LLVM_VERSION_MINOR).str()),
          "it is version " + version + ", and oxide was built for " LLVM_VERSION_STRING);
  return version + ", " + llvm_tool(name).string();
}

std::string examine_toolkit(const TemporaryFolder& scratch) {
  const std::string version = version_of(cuda_root() / "bin/ptxas", scratch);
  require(std::stoi(version) >= kCudaMajor, "'" + cuda_root().string() + "' holds CUDA " + version);
  return version + ", " + cuda_root().string();
}

std::string examine_compiling(const TemporaryFolder& scratch) {
  build_module({.name = "kernels",
                .sources = {starter_folder() / "kernels.cu"},
                .architectures = {kDefaultArchitecture},
                .cpu = true},
               scratch);
  return formatv("a kernel is proved, and compiles for {0} and the CPU", kDefaultArchitecture);
}

std::string examine_driver(const GpuSurvey& survey) {
  require(survey.driver_version != 0, "none is installed, so kernels run on the CPU executor");
  std::string newest =
      formatv("runs CUDA up to {0}.{1}", survey.driver_version / 1000, survey.driver_version % 1000 / 10);
  require(survey.driver_version / 1000 >= kCudaMajor, "it only " + newest);
  return newest;
}

std::string examine_gpus(const GpuSurvey& survey) {
  require(!survey.gpus.empty(), "none was found, so kernels run on the CPU executor");
  std::vector<std::string> names;
  for (const Gpu& gpu : survey.gpus) {
    names.push_back(gpu.name + " (" + gpu.architecture + ")");
    require(architecture_for(gpu.architecture).has_value(), names.back() + " is too old");
  }
  return llvm::join(names, ", ");
}

int run(const TrailingArguments&) {
  const TemporaryFolder scratch;
  const std::string release = std::to_string(LLVM_VERSION_MAJOR);
  bool works = check("oxide", Need::Required, "install it again, and move bin, lib, include and share only together",
                     examine_installation);
  works &= check("Clang", Need::Required, "sudo apt-get install clang-" + release,
                 [&] { return examine_llvm_tool("clang++", scratch); });
  check("clangd", Need::Optional, "for 'oxide lsp', sudo apt-get install clangd-" + release,
        [&] { return examine_llvm_tool("clangd", scratch); });
  works &= check("CUDA Toolkit", Need::Required, "install CUDA 13 or later, or set CUDA_PATH to its folder",
                 [&] { return examine_toolkit(scratch); });
  works = works && check("Compiling", Need::Required, "install the C++ library's headers: sudo apt-get install g++",
                         [&] { return examine_compiling(scratch); });

  const GpuSurvey survey = survey_gpus();
  check("Driver", Need::Optional, "to use a GPU, install NVIDIA's driver, release 580 or later",
        [&] { return examine_driver(survey); });
  check("GPU", Need::Optional,
        "use one of sm_75 (Turing) or later that nvidia-smi lists and CUDA_VISIBLE_DEVICES allows",
        [&] { return examine_gpus(survey); });
  return works ? kSuccess : kFailure;
}

}  // namespace
}  // namespace oxide::cli
