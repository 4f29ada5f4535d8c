#include "frontend/consumer.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Attr.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/Support/FileSystem.h>

#include "frontend/analysis.hpp"
#include "frontend/inventory.hpp"
#include "frontend/standard_headers.hpp"
#include "lowering/gpu.hpp"
#include "manifest/json.hpp"

namespace oxide::frontend {
namespace {

class Consumer : public clang::ASTConsumer {
 public:
  Consumer(clang::CompilerInstance& compiler, Options options, std::shared_ptr<Report> report)
      : compiler_(compiler),
        options_(std::move(options)),
        report_(std::move(report)),
        origins_(compiler.getPreprocessor()),
        inventory_(origins_) {
    support_standard_headers(compiler.getPreprocessor());
    if (compiler.getLangOpts().CUDAIsDevice) request_lowering(compiler.getCodeGenOpts());
  }

 private:
  void request_lowering(clang::CodeGenOptions& codegen) {
    // A failed check names its line.
    if (codegen.getDebugInfo() == llvm::codegenoptions::NoDebugInfo) {
      codegen.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
    }
    codegen.PassBuilderCallbacks.emplace_back([manifest = report_->manifest](llvm::PassBuilder& builder) {
      lowering::register_gpu_passes(builder, manifest);
    });
  }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    inventory_.add(group, compiler_.getDiagnostics().getNumErrors());
    return true;
  }

  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl* variable) override {
    HandleTopLevelDecl(clang::DeclGroupRef(variable));
  }

  /// An editor skips the bodies in headers, and the proof needs those of device code.
  bool shouldSkipFunctionBody(clang::Decl* declaration) override {
    const clang::FunctionDecl* function = declaration->getAsFunction();
    return function && !function->hasAttr<clang::CUDADeviceAttr>() && !function->hasAttr<clang::CUDAGlobalAttr>();
  }

  /// Clang also parses for completions, indexes and precompiled headers.
  bool is_whole_program() const {
    const clang::FrontendOptions& frontend = compiler_.getFrontendOpts();
    return !frontend.SkipFunctionBodies && !compiler_.hasCodeCompletionConsumer() &&
           frontend.ProgramAction != clang::frontend::GeneratePCH;
  }

  void HandleTranslationUnit(clang::ASTContext& /*context*/) override {
    if (!is_whole_program()) return;
    const clang::DiagnosticsEngine& diagnostics = compiler_.getDiagnostics();
    report_->has_invalid_source = diagnostics.hasErrorOccurred();
    if (!diagnostics.hasFatalErrorOccurred()) analyze(compiler_, options_, origins_, inventory_, *report_);
    if (options_.manifest_path.empty()) return;
    if (diagnostics.hasErrorOccurred()) {
      remove_manifest();
    } else if (compiler_.getLangOpts().CUDAIsDevice) {
      write_manifest();
    }
  }

  void remove_manifest() {
    if (!llvm::sys::fs::is_regular_file(options_.manifest_path)) return;
    if (const std::error_code error = llvm::sys::fs::remove(options_.manifest_path)) fail_manifest(error.message());
  }

  void write_manifest() {
    llvm::Error error = llvm::writeToOutput(options_.manifest_path, [&](llvm::raw_ostream& out) {
      out << manifest::to_json(*report_->manifest);
      return llvm::Error::success();
    });
    if (error) fail_manifest(llvm::errorToErrorCode(std::move(error)).message());
  }

  void fail_manifest(const std::string& cause) {
    clang::DiagnosticsEngine& diagnostics = compiler_.getDiagnostics();
    diagnostics.Report(diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error, "cannot write manifest '%0': %1"))
        << options_.manifest_path << cause;
  }

  clang::CompilerInstance& compiler_;
  Options options_;
  std::shared_ptr<Report> report_;
  rules::Origins origins_;
  Inventory inventory_;
};

}  // namespace

std::unique_ptr<clang::ASTConsumer> make_consumer(clang::CompilerInstance& compiler, const Options& options,
                                                  std::shared_ptr<Report> report) {
  return std::make_unique<Consumer>(compiler, options, std::move(report));
}

}  // namespace oxide::frontend
