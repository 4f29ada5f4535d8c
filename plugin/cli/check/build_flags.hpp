// What a project's own build says about a CUDA file.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/process.hpp"

namespace clang::tooling {
class CompilationDatabase;
}  // namespace clang::tooling

namespace oxide::cli {

/// The part of a compile command that bears on what the source means, as Clang spells it.
struct BuildFlags {
  /// Folders and forced includes, with absolute paths.
  CommandLine includes;
  /// Macros, the standard, and other options of the language.
  CommandLine language;
  /// The newest that the command names.
  std::optional<std::string> architecture;
  bool includes_cuda_headers = true;
  bool checks_cuda = false;
};

/// `command` is for nvcc or for Clang, and runs in `folder`.
BuildFlags read_build_flags(const CommandLine& command, const std::filesystem::path& folder);

class CompileDatabase {
 public:
  /// `path` is compile_commands.json or its folder. Throws if it cannot be read.
  explicit CompileDatabase(const std::filesystem::path& path);
  ~CompileDatabase();

  /// Sorted.
  std::vector<std::filesystem::path> cuda_files() const;
  std::optional<BuildFlags> find(const std::filesystem::path& file) const;

 private:
  std::unique_ptr<clang::tooling::CompilationDatabase> database_;
};

}  // namespace oxide::cli
