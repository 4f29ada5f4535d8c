// clangd as a child process, with the plugin inside.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>

#include "cli/lsp/channel.hpp"
#include "cli/process.hpp"

namespace oxide::cli {

class Clangd {
 public:
  /// Headers in `fallback_headers` are found where no compile command leads to one of their name.
  Clangd(const CommandLine& arguments, const std::filesystem::path& fallback_headers);

  Channel& input() { return *input_; }
  Channel& output() { return *output_; }

  /// Returns its exit status.
  int wait() const;

 private:
  pid_t process_ = 0;
  std::optional<Channel> input_;
  std::optional<Channel> output_;
};

}  // namespace oxide::cli
