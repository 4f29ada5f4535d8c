#include <llvm/Support/Program.h>

#include <csignal>

#include "cli/gpu.hpp"
#include "cli/program.hpp"
#include "cli/toolchain.hpp"

namespace oxide::cli {
namespace {

namespace cl = llvm::cl;

int run(const TrailingArguments& arguments);

Command command({.name = "debug",
                 .usage = "FILE... [OPTIONS] [-- ARGS]",
                 .summary = "Build a program and open it in cuda-gdb on a GPU, or else in gdb on the CPU executor",
                 .examples = "oxide debug kernels.cu main.cpp\n"
                             "oxide debug --cpu kernels.cu main.cpp --ex='break kernels.cu:7' --ex=run",
                 .run = run});
ProgramOptions options(command);
cl::opt<bool> cpu("cpu", cl::sub(command), cl::desc("Use gdb and the CPU executor even if there is a GPU"));
cl::list<std::string> first_commands("ex", cl::sub(command), cl::value_desc("COMMAND"),
                                     cl::desc("Have the debugger start with this command"));

int run(const TrailingArguments& arguments) {
  const std::filesystem::path cuda_gdb = cuda_root() / "bin/cuda-gdb";
  const bool on_gpu = !cpu && exists(cuda_gdb) && !survey_gpus().gpus.empty();
  const auto debugger = on_gpu ? cuda_gdb.string() : llvm::sys::findProgramByName("gdb");
  if (!debugger) throw std::runtime_error("gdb is not installed; on Debian, run: sudo apt-get install gdb");

  ProgramRequest request = options.request(on_gpu);
  request.debug = true;
  if (!on_gpu) hide_gpus();
  const TemporaryFolder scratch;
  CommandLine session{*debugger, "--quiet"};
  for (const std::string& first_command : first_commands) append(session, {"-ex", first_command});
  append(session, {"--args", build_program(request, scratch)});
  append(session, arguments);
  // From here on, Ctrl-C is meant for the debugger. Unlike ignoring it, a handler is not inherited.
  std::signal(SIGINT, [](int) {});
  return run_program(session);
}

}  // namespace
}  // namespace oxide::cli
