// The options of every subcommand that compiles kernel files.
#pragma once

#include <filesystem>

#include "cli/command.hpp"
#include "cli/process.hpp"

namespace oxide::cli {

class CompilerOptions {
 public:
  explicit CompilerOptions(Command& command);

  /// Throws unless there is at least one, and all exist.
  std::vector<std::filesystem::path> files() const;
  /// Canonical, from the oldest to the newest, each once. Empty if the user named none.
  std::vector<std::string> architectures() const;
  CommandLine clang_flags() const;

 private:
  const Command& command_;
  llvm::cl::list<std::string> files_;
  llvm::cl::list<std::string> architectures_;
  llvm::cl::list<std::string> include_folders_;
  llvm::cl::list<std::string> definitions_;
  llvm::cl::list<std::string> flags_;
};

}  // namespace oxide::cli
