#include "frontend/compile.hpp"

#include <clang/Basic/Stack.h>
#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/FrontendTool/Utils.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

#include <mutex>

#include "frontend/consumer.hpp"

namespace oxide::frontend {
namespace {

/// Does for the action what `-fplugin` would.
class WithPlugin : public clang::WrapperFrontendAction {
 public:
  WithPlugin(std::unique_ptr<clang::FrontendAction> action, const Options& options, std::shared_ptr<Report> report)
      : WrapperFrontendAction(std::move(action)), options_(options), report_(std::move(report)) {}

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef file) override {
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(WrapperFrontendAction::CreateASTConsumer(compiler, file));
    if (!consumers.back()) return nullptr;
    consumers.insert(consumers.begin(), make_consumer(compiler, options_, report_));
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

  const Options& options_;
  std::shared_ptr<Report> report_;
};

/// LLVM's targets and `-mllvm` options belong to the process.
void prepare_llvm(const std::vector<std::string>& flags) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();
  for (const std::string& flag : flags) {
    const auto [name, value] = llvm::StringRef(flag).ltrim('-').split('=');
    llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup(name);
    if (option && option->getNumOccurrences() == 0) option->addOccurrence(0, name, value);
  }
}

class Run {
 public:
  Run(const Options& options, Outcome& outcome) : options_(options), outcome_(outcome), log_(outcome.log) {}

  Status drive(llvm::ArrayRef<const char*> command) {
    const std::unique_ptr<clang::DiagnosticOptions> format = clang::CreateAndPopulateDiagOpts(command);
    log_.enable_colors(format->ShowColors);
    clang::TextDiagnosticPrinter printer(log_, *format);
    printer.setPrefix("oxide");
    clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), *format, &printer, false);
    clang::ProcessWarningOptions(diagnostics, *format, *files_, false);

    clang::driver::Driver driver(command.front(), llvm::sys::getDefaultTargetTriple(), diagnostics, "oxide", files_);
    const std::unique_ptr<clang::driver::Compilation> compilation(driver.BuildCompilation(command));
    if (!compilation || compilation->containsError() || diagnostics.hasErrorOccurred()) return Status::Failure;
    for (const clang::driver::Command& job : compilation->getJobs()) {
      const llvm::ArrayRef<const char*> arguments = job.getArguments();
      const bool is_compiler = !arguments.empty() && llvm::StringRef(arguments.front()) == "-cc1";
      const Status status = is_compiler ? run_compiler(arguments.drop_front(), diagnostics) : run_tool(job);
      if (status == Status::Success) continue;
      compilation->CleanupFileMap(compilation->getResultFiles(), nullptr);
      return status;
    }
    return Status::Success;
  }

 private:
  Status run_tool(const clang::driver::Command& job) {
    std::string error;
    if (job.Execute({}, &error, nullptr) == 0) return Status::Success;
    log_ << "oxide: error: " << job.getExecutable() << " failed" << (error.empty() ? "" : ": ") << error << "\n";
    return Status::Failure;
  }

  /// Clang is built without exceptions, and one that passed through it would leave its destructors to hang.
  // NOLINTNEXTLINE(bugprone-exception-escape)
  Status run_compiler(llvm::ArrayRef<const char*> arguments, clang::DiagnosticsEngine& driver_diagnostics) noexcept {
    clang::CompilerInstance compiler;
    if (!clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), arguments, driver_diagnostics)) {
      return Status::Failure;
    }
    prepare_llvm(compiler.getFrontendOpts().LLVMArgs);
    compiler.getFrontendOpts().DisableFree = compiler.getCodeGenOpts().DisableFree = false;
    compiler.createVirtualFileSystem(files_);
    compiler.createDiagnostics(
        std::make_unique<clang::TextDiagnosticPrinter>(log_, compiler.getDiagnosticOpts()).release());
    compiler.setVerboseOutputStream(llvm::nulls());

    std::unique_ptr<clang::FrontendAction> main_action = clang::CreateFrontendAction(compiler);
    if (!main_action) return Status::Failure;
    const auto report = std::make_shared<Report>();
    WithPlugin action(std::move(main_action), options_, report);
    const bool succeeded = compiler.ExecuteAction(action);
    if (compiler.getLangOpts().CUDAIsDevice) outcome_.report = *report;
    if (succeeded) return Status::Success;
    return report->has_errors && !report->has_invalid_source ? Status::KernelErrors : Status::Failure;
  }

  const Options& options_;
  Outcome& outcome_;
  llvm::raw_string_ostream log_;
  /// With a working directory of its own.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files_ = llvm::vfs::createPhysicalFileSystem();
};

}  // namespace

Outcome compile(const std::vector<std::string>& command, const Options& options) {
  clang::noteBottomOfStack();
  std::vector<const char*> arguments;
  arguments.reserve(command.size());
  for (const std::string& argument : command) arguments.push_back(argument.c_str());
  Outcome outcome;
  outcome.status = Run(options, outcome).drive(arguments);
  return outcome;
}

}  // namespace oxide::frontend
