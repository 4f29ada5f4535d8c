// `oxide lsp` stands between the editor and clangd. It passes every message on, and adds to a few.
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <set>
#include <thread>

#include "cli/check/uri.hpp"
#include "cli/command.hpp"
#include "cli/lsp/clangd.hpp"
#include "cli/lsp/workspace.hpp"
#include "cli/toolchain.hpp"
#include "rules/ids.hpp"

namespace oxide::cli {
namespace {

namespace cl = llvm::cl;
namespace fs = std::filesystem;
using Json = nlohmann::json;

int run(const TrailingArguments& clangd_flags);

Command command({.name = "lsp",
                 .usage = "[OPTIONS] [-- CLANGD_FLAGS]",
                 .summary = "Run clangd with the plugin inside, as an editor's language server",
                 .examples = "oxide lsp\n"
                             "oxide lsp --check-cuda --compile-commands-dir=out -- --log=verbose",
                 .run = run});
cl::opt<bool> check_cuda("check-cuda", cl::sub(command), cl::desc("Also check plain __global__ kernels"));
cl::opt<std::string> build_folder("compile-commands-dir", cl::sub(command), cl::value_desc("DIR"),
                                  cl::desc("Where compile_commands.json is (default: above each file, or in build/)"));
cl::opt<std::string> architecture("arch", cl::sub(command), cl::init(kDefaultArchitecture), cl::value_desc("ARCH"),
                                  cl::desc("The target of files that no build describes (default: sm_90)"));
cl::list<std::string> other_flags(cl::Sink, cl::sub(command), cl::Hidden);

constexpr const char* kClangdRange = "clangdRange";

std::string dump(const Json& message) { return message.dump(-1, ' ', false, Json::error_handler_t::replace); }

/// clangd shows a fault in a header on the `#include` line. The call that leads to it says more.
void move_to_call(Json& diagnostic, const Json& uri) {
  if (!diagnostic.at("message").get<std::string>().starts_with("In included file")) return;
  for (const Json& related : diagnostic.value("relatedInformation", Json::array())) {
    if (related.at("location").at("uri") != uri) continue;
    diagnostic["data"][kClangdRange] = std::exchange(diagnostic["range"], related["location"].at("range"));
    return;
  }
}

/// clangd knows a diagnostic's fixes by its range.
void move_back(Json& diagnostic) {
  if (diagnostic.contains("data") && diagnostic["data"].contains(kClangdRange))
    diagnostic["range"] = diagnostic["data"][kClangdRange];
}

class Session {
 public:
  Session(const CommandLine& clangd_flags, const TemporaryFolder& scratch)
      : workspace_({build_folder.getValue(), canonical_architecture(architecture), check_cuda}, scratch),
        clangd_(clangd_flags, workspace_.module_headers()) {}

  void serve_editor() {
    while (const std::optional<std::string> message = from_editor_.read()) {
      clangd_.input().write(amended(*message, &Session::amend_request));
    }
    clangd_.input().close();
  }

  /// Returns clangd's exit status.
  int serve_clangd() {
    while (const std::optional<std::string> message = clangd_.output().read()) {
      const bool has_diagnostics = message->find("textDocument/publishDiagnostics") != std::string::npos;
      to_editor_.write(has_diagnostics ? amended(*message, &Session::amend_diagnostics) : *message);
    }
    return clangd_.wait();
  }

 private:
  /// A message that is not as the protocol says goes on as it is, for the other side to answer.
  std::string amended(const std::string& text, void (Session::*amend)(const std::string&, Json&)) try {
    Json message = Json::parse(text);
    (this->*amend)(message.at("method"), message.at("params"));
    return dump(message);
  } catch (const std::exception&) {
    return text;
  }

  void amend_request(const std::string& method, Json& parameters) {
    if (method == "initialize") return amend_initialize(parameters["initializationOptions"]);
    if (method == "textDocument/codeAction") llvm::for_each(parameters.at("context").at("diagnostics"), move_back);
    if (!method.starts_with("textDocument/did")) return;
    const Json& document = parameters.at("textDocument");
    const fs::path file = path_of_uri(document.at("uri").get<std::string>()).value();
    if (method == "textDocument/didOpen") prepare(file, document.at("text"));
    if (method == "textDocument/didSave") {
      prepare(file, read_file(file));
      workspace_.refresh_module_header(file);
    }
    if (method == "textDocument/didChange" && commands_.contains(file)) {
      // clangd waits for a pause in the typing, which is of use only while it is still busy with the last edit.
      const std::scoped_lock guard(mutex_);
      if (awaiting_diagnostics_.insert(file).second) parameters.emplace("wantDiagnostics", true);
    }
  }

  void amend_initialize(Json& options) {
    if (build_folder.empty() && options.contains("compilationDatabasePath")) {
      workspace_.set_build_folder(options["compilationDatabasePath"].get<std::string>());
    }
    CommandLine flags = Workspace::host_flags();
    if (options.contains("fallbackFlags")) append(flags, options["fallbackFlags"].get<CommandLine>());
    options["fallbackFlags"] = flags;
  }

  void prepare(const fs::path& file, const std::string& text) {
    workspace_.provide_module_headers(file, text);
    const std::optional<CommandLine> job = workspace_.device_command(file, text);
    if (!job || std::exchange(commands_[file], *job) == *job) return;
    Json message{{"jsonrpc", "2.0"}, {"method", "workspace/didChangeConfiguration"}};
    message["params"]["settings"]["compilationDatabaseChanges"][file.string()] = {
        {"workingDirectory", file.parent_path().string()}, {"compilationCommand", *job}};
    clangd_.input().write(dump(message));
  }

  /// Clang has no code for a plugin's diagnostic, so the id is taken from its text.
  void amend_diagnostics(const std::string& /*method*/, Json& parameters) {
    for (Json& diagnostic : parameters.at("diagnostics")) {
      const std::string message = diagnostic.at("message");
      const llvm::StringRef first_line = llvm::StringRef(message).split('\n').first;
      for (const rules::IdInfo& id : rules::kIds) {
        if (!first_line.contains("[" + std::string(id.name) + "]")) continue;
        diagnostic.update({{"code", id.name}, {"source", "oxide"}});
        move_to_call(diagnostic, parameters.at("uri"));
      }
    }
    const std::scoped_lock guard(mutex_);
    awaiting_diagnostics_.erase(path_of_uri(parameters.at("uri").get<std::string>()).value());
  }

  Workspace workspace_;
  Clangd clangd_;
  Channel from_editor_{dup(STDIN_FILENO), "r"};
  Channel to_editor_{dup(STDOUT_FILENO), "w"};
  std::map<fs::path, CommandLine> commands_;
  std::mutex mutex_;
  std::set<fs::path> awaiting_diagnostics_;
};

int run(const TrailingArguments& clangd_flags) {
  CommandLine flags{"--log=error"};
  if (!build_folder.empty()) flags.push_back("--compile-commands-dir=" + build_folder);
  llvm::copy_if(other_flags, std::back_inserter(flags), [](const std::string& flag) { return flag != "--stdio"; });
  append(flags, clangd_flags);
  std::signal(SIGPIPE, SIG_IGN);

  const TemporaryFolder scratch;
  const auto session = std::make_shared<Session>(flags, scratch);
  // It is not joined: an editor may keep its end open until this program has gone.
  std::thread([session] { session->serve_editor(); }).detach();
  return session->serve_clangd();
}

}  // namespace
}  // namespace oxide::cli
