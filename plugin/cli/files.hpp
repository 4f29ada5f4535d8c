// Whole files and temporary folders. Every failure is an exception that names the path.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace oxide::cli {

/// Throws unless the path names a regular file.
void require_file(const std::filesystem::path& path);

std::string read_file(const std::filesystem::path& path);

/// Writes the file whole or not at all.
void write_file(const std::filesystem::path& path, std::string_view content);
/// The same, for a file that can be run.
void write_program(const std::filesystem::path& path, std::string_view content);

/// With its parents, unless it is there.
void make_folder(const std::filesystem::path& path);

/// A new folder that goes, with all that it holds, when this object does or when the program is interrupted or crashes.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  /// A path in the folder that no other call returns, from any thread.
  std::filesystem::path new_path(std::string_view suffix) const;

 private:
  std::filesystem::path path_;
};

}  // namespace oxide::cli
