#include "cli/program.hpp"
#include "cli/toolchain.hpp"

namespace oxide::cli {
namespace {

namespace cl = llvm::cl;

int run(const TrailingArguments& clang_flags);

Command command({.name = "build",
                 .usage = "FILE... [-o PROGRAM] [OPTIONS] [-- CLANG_FLAGS]",
                 .summary = "Build a program from kernel files, each a module named after its file, and host files",
                 .examples = "oxide build kernels.cu main.cpp -o app\n"
                             "oxide build kernels.cu main.cpp -o app --arch=sm_80 --arch=sm_90a -lcublas",
                 .run = run});
ProgramOptions options(command);
cl::opt<bool> sanitize("sanitize", cl::sub(command), cl::desc("Give the CPU code the race detector"));

int run(const TrailingArguments& clang_flags) {
  ProgramRequest request = options.request();
  request.sanitize = sanitize;
  append(request.clang_flags, clang_flags);
  if (request.architectures.empty()) request.architectures = {kDefaultArchitecture};
  if (request.output.empty()) request.output = program_name(request);
  build_program(request, TemporaryFolder());
  return kSuccess;
}

}  // namespace
}  // namespace oxide::cli
