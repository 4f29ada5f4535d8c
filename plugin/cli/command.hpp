// A subcommand of `oxide`. Defining one at namespace scope, with options that name it in `cl::sub`, registers it.
#pragma once

#include <llvm/Support/CommandLine.h>

#include <stdexcept>
#include <string>
#include <vector>

namespace oxide::cli {

enum ExitStatus : int { kSuccess = 0, kKernelErrors = 1, kFailure = 2 };

/// Clang refused a file. `what()` holds its diagnostics, ready to print.
struct CompileError : std::runtime_error {
  CompileError(const std::string& log, ExitStatus exit_status) : runtime_error(log), status(exit_status) {}

  ExitStatus status;
};

/// The arguments after `--`.
using TrailingArguments = std::vector<std::string>;

struct CommandInfo {
  const char* name;
  /// What follows the name in the usage line.
  const char* usage;
  const char* summary;
  /// Command lines, one to a line.
  const char* examples;
  /// Returns the exit status. An exception is printed as an error, and gives `kFailure`.
  int (*run)(const TrailingArguments& trailing);
};

class Command : public llvm::cl::SubCommand {
 public:
  explicit Command(const CommandInfo& info);

  static const std::vector<Command*>& all();

  const CommandInfo& info() const { return info_; }
  void print_help();

 private:
  CommandInfo info_;
};

void print_overview();

}  // namespace oxide::cli
