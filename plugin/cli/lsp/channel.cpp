#include "cli/lsp/channel.hpp"

#include <llvm/ADT/StringRef.h>
#include <stdio_ext.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace oxide::cli {
namespace {

/// As in clangd.
constexpr std::size_t kMaxMessageBytes = std::size_t{1} << 30;

}  // namespace

Channel::Channel(int descriptor, const char* mode) : file_(fdopen(descriptor, mode), std::fclose) {
  if (!file_) throw std::system_error(errno, std::generic_category(), "cannot open the connection");
  // `exit` would otherwise wait for the lock of a stream that a thread is reading.
  __fsetlocking(file_.get(), FSETLOCKING_BYCALLER);
}

std::optional<std::string> Channel::read() {
  std::size_t length = 0;
  for (std::array<char, 256> buffer{}; std::fgets(buffer.data(), buffer.size(), file_.get());) {
    llvm::StringRef line = llvm::StringRef(buffer.data()).trim();
    if (line.consume_front_insensitive("Content-Length:")) {
      if (line.trim().getAsInteger(10, length) || length > kMaxMessageBytes) return std::nullopt;
    } else if (line.empty() && length > 0) {
      std::string message(length, '\0');
      return std::fread(message.data(), 1, length, file_.get()) == length ? std::optional(message) : std::nullopt;
    }
  }
  return std::nullopt;
}

void Channel::write(std::string_view message) {
  const std::scoped_lock guard(mutex_);
  if (!file_) return;
  std::fprintf(file_.get(), "Content-Length: %zu\r\n\r\n", message.size());
  std::fwrite(message.data(), 1, message.size(), file_.get());
  std::fflush(file_.get());
}

void Channel::close() {
  const std::scoped_lock guard(mutex_);
  file_.reset();
}

}  // namespace oxide::cli
