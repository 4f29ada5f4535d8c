// A program from kernel files and host files, for `build`, `run` and `debug`.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/compiler_options.hpp"

namespace oxide::cli {

struct ProgramRequest {
  std::vector<std::filesystem::path> files;
  /// Every program also has code for the CPU executor.
  std::vector<std::string> architectures;
  bool sanitize = false;
  bool debug = false;
  CommandLine clang_flags;
  CommandLine link_flags;
  /// Empty if the user named none.
  std::filesystem::path output;
};

class ProgramOptions {
 public:
  explicit ProgramOptions(Command& command);

  /// With no `--arch`, it is for the GPUs of this machine, if there are any and `use_gpus` allows.
  ProgramRequest request(bool use_gpus = true) const;

 private:
  CompilerOptions compiler_;
  llvm::cl::opt<std::string> output_;
  llvm::cl::list<std::string> libraries_;
  llvm::cl::list<std::string> library_folders_;
};

/// The stem of its first host file, or else of its first file.
std::string program_name(const ProgramRequest& request);

/// Returns the program's path: `request.output`, or if that is empty, one in `scratch`.
std::filesystem::path build_program(const ProgramRequest& request, const TemporaryFolder& scratch);

}  // namespace oxide::cli
