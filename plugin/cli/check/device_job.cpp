#include "cli/check/device_job.hpp"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include "cli/toolchain.hpp"

namespace oxide::cli {

BuildFlags guess_build_flags(std::string_view source) {
  static const llvm::Regex kUsesCuda(
      "__(global|device|host|shared|constant|syncthreads)|(thread|block)Idx\\.|<<<|include "
      "*[<\"](oxide/cuda|cuda|cub/|thrust/)");
  return {.includes_cuda_headers = !uses_oxide(source) || kUsesCuda.match(source)};
}

CommandLine device_job(const BuildFlags& flags) {
  CommandLine command{llvm_tool("clang++"), "--cuda-device-only", "-Qunused-arguments"};
  append(command, kernel_flags(flags.architecture.value_or(kDefaultArchitecture)));
  append(command, flags.language);
  return command;
}

}  // namespace oxide::cli
