// What clangd needs to know about the files that an editor opens, and cannot find out itself.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string_view>

#include "cli/check/build_flags.hpp"
#include "cli/files.hpp"

namespace oxide::cli {

struct EditorSettings {
  /// With none, each file's compile database is looked for in the folders above it and their `build/`.
  std::filesystem::path build_folder;
  /// For files whose build names none.
  std::string architecture;
  bool check_cuda = false;
};

class Workspace {
 public:
  Workspace(EditorSettings settings, const TemporaryFolder& scratch);

  void set_build_folder(std::filesystem::path folder) { settings_.build_folder = std::move(folder); }

  /// The command for a file of device code, which is as `oxide check` would parse it. Nothing for any other file.
  std::optional<CommandLine> device_command(const std::filesystem::path& file, std::string_view text) const;

  /// For host files that no compile database lists.
  static CommandLine host_flags();

  /// A host file can be edited before any build has generated the module headers that it includes. This makes
  /// stand-ins for them from the kernel files beside it.
  void provide_module_headers(const std::filesystem::path& file, std::string_view text);
  /// After a kernel file was saved.
  void refresh_module_header(const std::filesystem::path& kernel_file);
  const std::filesystem::path& module_headers() const { return module_headers_; }

 private:
  std::optional<BuildFlags> listed_flags(const std::filesystem::path& file) const;
  void generate(const std::string& module, const std::filesystem::path& kernel_file) const;

  EditorSettings settings_;
  const TemporaryFolder& scratch_;
  std::filesystem::path module_headers_;
  /// The kernel file behind each stand-in.
  std::map<std::string, std::filesystem::path> modules_;
};

}  // namespace oxide::cli
