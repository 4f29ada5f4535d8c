#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "cli/gpu.hpp"
#include "cli/program.hpp"

namespace oxide::cli {
namespace {

namespace cl = llvm::cl;

int run(const TrailingArguments& arguments);

Command command({.name = "run",
                 .usage = "FILE... [OPTIONS] [-- ARGS]",
                 .summary = "Build a program and run it, on the CPU executor if there is no GPU",
                 .examples = "oxide run kernels.cu main.cpp\n"
                             "oxide run --sanitize kernels.cu main.cpp -- input.bin",
                 .run = run});
ProgramOptions options(command);
cl::opt<bool> sanitize("sanitize", cl::sub(command), cl::desc("Run on the CPU executor, and detect races"));

int run(const TrailingArguments& arguments) {
  ProgramRequest request = options.request(/*use_gpus=*/!sanitize);
  request.sanitize = sanitize;
  if (sanitize) hide_gpus();
  // The program takes over this process, with its signals and exit status, so the temporary folder has to go first.
  const int program = open(build_program(request, TemporaryFolder()).c_str(), O_RDONLY | O_CLOEXEC);

  CommandLine words{program_name(request)};
  append(words, arguments);
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  fexecve(program, pointers.data(), environ);
  throw std::system_error(errno, std::generic_category(), "cannot run the program");
}

}  // namespace
}  // namespace oxide::cli
