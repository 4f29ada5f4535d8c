#include "cli/files.hpp"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/raw_ostream.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <stdexcept>

namespace oxide::cli {
namespace {

namespace fs = std::filesystem;

/// A command has one temporary folder at a time.
std::atomic<const char*> folder_in_use = nullptr;

/// A signal handler: it must not allocate, so another process does the work.
void remove_folder_in_use(void* /*cookie*/ = nullptr) {
  if (const char* folder = folder_in_use) {
    const char* const command[] = {"/bin/rm", "-rf", "--", folder, nullptr};
    pid_t child = 0;
    if (posix_spawn(&child, command[0], nullptr, nullptr, const_cast<char**>(command), environ) == 0) {
      waitpid(child, nullptr, 0);
    }
  }
}

void write(const fs::path& path, std::string_view content, unsigned mode) {
  const auto check = [&](std::error_code error) {
    if (error) throw std::runtime_error("cannot write '" + path.string() + "': " + error.message());
  };
  // Renaming would put a plain file in the place of a device such as /dev/null.
  if (fs::is_other(path)) check(std::make_error_code(std::errc::not_supported));
  auto file = llvm::sys::fs::TempFile::create(path.string() + ".%%%%%%%%", mode);
  if (!file) check(llvm::errorToErrorCode(file.takeError()));
  llvm::raw_fd_ostream out(file->FD, /*shouldClose=*/false, /*unbuffered=*/true);
  out << content;
  const std::error_code error = out.error();
  out.clear_error();
  check(llvm::errorToErrorCode(error ? file->discard() : file->keep(path.string())));
  check(error);
}

}  // namespace

void require_file(const fs::path& path) {
  if (fs::is_regular_file(path)) return;
  throw std::runtime_error("'" + path.string() + (fs::exists(path) ? "' is not a file" : "' does not exist"));
}

std::string read_file(const fs::path& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path.string());
  if (!buffer) throw std::runtime_error("cannot read '" + path.string() + "': " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

void write_file(const fs::path& path, std::string_view content) {
  write(path, content, llvm::sys::fs::all_read | llvm::sys::fs::all_write);
}

void write_program(const fs::path& path, std::string_view content) { write(path, content, llvm::sys::fs::all_all); }

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw std::runtime_error("cannot make the folder '" + path.string() + "': " + error.message());
}

TemporaryFolder::TemporaryFolder() {
  llvm::SmallString<128> path;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("oxide", path)) {
    throw std::runtime_error("cannot make a temporary folder (is TMPDIR right?): " + error.message());
  }
  path_ = fs::absolute(path.c_str());
  folder_in_use = path_.c_str();
  llvm::sys::AddSignalHandler(remove_folder_in_use, nullptr);
  llvm::sys::SetInterruptFunction([] {
    remove_folder_in_use();
    _exit(128 + SIGINT);
  });
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  folder_in_use = nullptr;
}

fs::path TemporaryFolder::new_path(std::string_view suffix) const {
  static std::atomic<unsigned> count = 0;
  return path_ / (std::to_string(count++) + std::string(suffix));
}

}  // namespace oxide::cli
