// What makes liboxide.so a Clang plugin. The oxide command links everything but this.
#include <clang/Basic/Version.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

#include "frontend/consumer.hpp"

namespace oxide::frontend {
namespace {

/// Another Clang would load this one's libraries beside its own, and then never see the plugin. It cannot be sent a
/// diagnostic either, so this prints and exits.
[[gnu::constructor]] void refuse_other_clangs() {
  // The first clang::getClangFullVersion() in the process is that of the running compiler.
  void* const symbol = dlsym(RTLD_DEFAULT, "_ZN5clang19getClangFullVersionB5cxx11Ev");
  if (!symbol) return;
  const std::string running = reinterpret_cast<std::string (*)()>(symbol)();
  const std::string wanted = std::to_string(CLANG_VERSION_MAJOR) + "." + std::to_string(CLANG_VERSION_MINOR);
  const std::size_t number = running.find("version ");
  if (number != std::string::npos && running.substr(number).starts_with("version " + wanted + ".")) return;
  std::fprintf(stderr, "error: oxide was built for Clang %s, and this is %s; compile with clang++-%d\n", wanted.c_str(),
               running.c_str(), CLANG_VERSION_MAJOR);
  std::_Exit(EXIT_FAILURE);
}

class OxidePlugin : public clang::PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const clang::CompilerInstance& compiler, const std::vector<std::string>& arguments) override {
    options_.check_cuda =
        llvm::is_contained(llvm::make_first_range(compiler.getPreprocessorOpts().Macros), kCheckCudaMacro);
    for (llvm::StringRef argument : arguments) {
      if (argument == "check-cuda") {
        options_.check_cuda = true;
      } else if (argument.consume_front("manifest=") && !argument.empty()) {
        options_.manifest_path = argument;
      } else {
        clang::DiagnosticsEngine& diagnostics = compiler.getDiagnostics();
        diagnostics.Report(diagnostics.getCustomDiagID(
            clang::DiagnosticsEngine::Fatal,
            "oxide takes '-fplugin-arg-oxide-manifest=FILE' and '-fplugin-arg-oxide-check-cuda', not '%0'"))
            << argument;
        return false;
      }
    }
    return true;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler, llvm::StringRef) override {
    return make_consumer(compiler, options_, std::make_shared<Report>());
  }

  Options options_;
};

const clang::FrontendPluginRegistry::Add<OxidePlugin> kRegistration("oxide", "proves CUDA kernels safe");

}  // namespace
}  // namespace oxide::frontend
