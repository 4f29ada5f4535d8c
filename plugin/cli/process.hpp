// Other programs, run with their arguments as given and no shell.
#pragma once

#include <string>
#include <vector>

#include "cli/files.hpp"

namespace oxide::cli {

using CommandLine = std::vector<std::string>;

inline void append(CommandLine& command, const CommandLine& more) {
  command.insert(command.end(), more.begin(), more.end());
}

/// The path, in a form that no tool takes for an option or a response file.
inline std::string as_operand(const std::filesystem::path& path) {
  return path.native().starts_with('-') || path.native().starts_with('@') ? "./" / path : path;
}

/// Runs a program on this terminal, and returns its exit status. Throws if it does not start.
int run_program(const CommandLine& command);

/// Runs a tool and returns all that it printed. If it fails, prints that and throws "`task` failed".
std::string run_tool(const CommandLine& command, const std::string& task, const TemporaryFolder& scratch);

}  // namespace oxide::cli
