// One direction of a language server connection: JSON messages, each after a header that gives its length.
#pragma once

#include <cstdio>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace oxide::cli {

class Channel {
 public:
  /// Takes over the descriptor. `mode` is "r" or "w".
  Channel(int descriptor, const char* mode);

  /// Nothing, once the other side has closed.
  std::optional<std::string> read();

  /// From any thread. Does nothing once either side has closed.
  void write(std::string_view message);
  void close();

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::mutex mutex_;
};

}  // namespace oxide::cli
