// Runs Clang inside this process, with the plugin.
#pragma once

#include <string>
#include <vector>

#include "frontend/options.hpp"
#include "frontend/report.hpp"

namespace oxide::frontend {

enum class Status {
  Success,
  /// The source is valid C++, and oxide found errors in it.
  KernelErrors,
  /// Bad flags, a missing file, invalid C++, or a tool that failed.
  Failure,
};

struct Outcome {
  Status status = Status::Failure;
  /// The diagnostics, as Clang prints them. They have colour if the command asks for it.
  std::string log;
  /// Of the last device compilation. Its manifest is as lowering left it.
  Report report;
};

/// `command` is a clang++ command line that starts with the program's path, and has no `-fplugin`. Jobs other than the
/// compiler proper, such as ptxas, run as processes. It stops at the first that fails. Threads may call it at once.
Outcome compile(const std::vector<std::string>& command, const Options& options = {});

}  // namespace oxide::frontend
