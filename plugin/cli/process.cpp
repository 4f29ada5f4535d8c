#include "cli/process.hpp"

#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include <stdexcept>

namespace oxide::cli {
namespace {

int execute(const CommandLine& command, llvm::ArrayRef<std::optional<llvm::StringRef>> redirects) {
  const std::vector<llvm::StringRef> arguments(command.begin(), command.end());
  std::string cause;
  const int status = llvm::sys::ExecuteAndWait(command[0], arguments, std::nullopt, redirects, 0, 0, &cause);
  if (status < 0) throw std::runtime_error("cannot run '" + command[0] + "' (try 'oxide doctor'): " + cause);
  return status;
}

}  // namespace

int run_program(const CommandLine& command) { return execute(command, {}); }

std::string run_tool(const CommandLine& command, const std::string& task, const TemporaryFolder& scratch) {
  const std::string log = scratch.new_path(".log");
  const int status = execute(command, {"", log, log});
  std::string output = read_file(log);
  if (status == 0) return output;
  llvm::errs() << output;
  throw std::runtime_error(task + " failed");
}

}  // namespace oxide::cli
