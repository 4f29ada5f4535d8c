#include "cli/lsp/clangd.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <system_error>

#include "cli/command.hpp"
#include "cli/toolchain.hpp"

namespace oxide::cli {
namespace {

std::array<int, 2> make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  return ends;
}

/// Sets a list of paths for a child process, and puts the old one back afterwards.
class ExtendedVariable {
 public:
  ExtendedVariable(const char* name, const std::string& entry) : name_(name) {
    if (const char* present = std::getenv(name); present && *present) earlier_ = present;
    setenv(name, (earlier_.empty() ? entry : earlier_ + ":" + entry).c_str(), 1);
  }
  ExtendedVariable(const ExtendedVariable&) = delete;
  ExtendedVariable& operator=(const ExtendedVariable&) = delete;
  ~ExtendedVariable() { setenv(name_, earlier_.c_str(), 1); }

 private:
  const char* name_;
  std::string earlier_;
};

}  // namespace

Clangd::Clangd(const CommandLine& arguments, const std::filesystem::path& fallback_headers) {
  // clangd drops -fplugin, so the loader brings the plugin in. It goes by descriptor: LD_PRELOAD splits at spaces.
  require_file(plugin_library());
  const int plugin = open(plugin_library().c_str(), O_RDONLY);
  const ExtendedVariable preload("LD_PRELOAD", "/proc/self/fd/" + std::to_string(plugin));
  const ExtendedVariable includes("CPLUS_INCLUDE_PATH", fallback_headers);

  CommandLine command{llvm_tool("clangd")};
  append(command, arguments);
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);

  const auto [child_input, to_child] = make_pipe();
  const auto [from_child, child_output] = make_pipe();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, child_input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, child_output, STDOUT_FILENO);
  const int error = posix_spawn(&process_, words.front(), &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  for (const int descriptor : {plugin, child_input, child_output}) close(descriptor);
  input_.emplace(to_child, "w");
  output_.emplace(from_child, "r");
  if (error != 0) {
    throw std::system_error(error, std::generic_category(),
                            "cannot run '" + command.front() + "' (try 'oxide doctor')");
  }
}

int Clangd::wait() const {
  int status = 0;
  return waitpid(process_, &status, 0) == process_ && WIFEXITED(status) ? WEXITSTATUS(status) : kFailure;
}

}  // namespace oxide::cli
