#include "frontend/proof_module.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include "attributes/marks.hpp"
#include "frontend/assumptions.hpp"
#include "frontend/effects.hpp"
#include "frontend/tree_edits.hpp"
#include "frontend/unsafe_regions.hpp"

namespace oxide::frontend {
namespace {

using attributes::Mark;

/// Clang generates nothing once its diagnostics hold an error, and an error in one kernel must not hide those in
/// others. So the generator has diagnostics of its own, and only its errors are passed on.
class ErrorForwarder : public clang::DiagnosticConsumer {
 public:
  explicit ErrorForwarder(clang::DiagnosticsEngine& target) : target_(target) {}

 private:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    if (level < clang::DiagnosticsEngine::Error) return;
    llvm::SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    target_.Report(diagnostic.getLocation(), target_.getCustomDiagID(clang::DiagnosticsEngine::Error, "%0")) << message;
  }

  clang::DiagnosticsEngine& target_;
};

clang::CodeGenOptions proof_options() {
  clang::CodeGenOptions options;
  // At level 0 Clang would trap where the real code is undefined, as when a function ends without returning a value.
  options.OptimizationLevel = 1;
  options.DisableLifetimeMarkers = true;
  options.RelaxedAliasing = true;
  options.UnrollLoops = true;
  options.setInlining(clang::CodeGenOptions::NormalInlining);
  options.setDebugInfo(llvm::codegenoptions::DebugLineTablesOnly);
  options.DebugColumnInfo = true;
  // So that files keep the names under which they were opened.
  options.DebugCompilationDir = std::string(".");
  return options;
}

clang::GlobalDecl global_of(const clang::ValueDecl& code) {
  if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(&code)) return variable;
  if (const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&code))
    return {constructor, clang::Ctor_Base};
  if (const auto* destructor = llvm::dyn_cast<clang::CXXDestructorDecl>(&code)) return {destructor, clang::Dtor_Base};
  return llvm::cast<clang::FunctionDecl>(&code);
}

bool needs_generating(const clang::ValueDecl& code) {
  if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(&code)) return variable->isFileVarDecl();
  return llvm::cast<clang::FunctionDecl>(code).doesThisDeclarationHaveABody();
}

void annotate(llvm::Function& function, const clang::Decl& declaration) {
  if (!function.isDeclaration()) return mark_regions(function, attributes::has(declaration, Mark::Unsafe));
  if (attributes::has(declaration, Mark::Pure)) function.addFnAttr("oxide-pure");
  if (attributes::has(declaration, Mark::Readonly)) function.addFnAttr("oxide-readonly");
  if (attributes::has(declaration, Mark::Convergent)) function.addFnAttr("oxide-convergent");
}

}  // namespace

struct ProofModule::State {
  explicit State(clang::CompilerInstance& compiler)
      : forwarder(compiler.getDiagnostics()),
        diagnostics(compiler.getDiagnostics().getDiagnosticIDs(), compiler.getDiagnosticOpts(), &forwarder, false) {
    diagnostics.setSourceManager(&compiler.getSourceManager());
    generator =
        clang::CreateLLVMCodeGen(diagnostics, "proof", compiler.getVirtualFileSystemPtr(),
                                 compiler.getHeaderSearchOpts(), compiler.getPreprocessorOpts(), options, context);
  }

  ErrorForwarder forwarder;
  clang::DiagnosticsEngine diagnostics;
  clang::CodeGenOptions options = proof_options();
  llvm::LLVMContext context;
  std::unique_ptr<clang::CodeGenerator> generator;
};

ProofModule::ProofModule(clang::CompilerInstance& compiler, std::span<const clang::ValueDecl* const> code)
    : state_(std::make_unique<State>(compiler)) {
  clang::CodeGenerator& generator = *state_->generator;
  generator.Initialize(compiler.getASTContext());
  TreeEdits edits;
  for (const clang::ValueDecl* piece : code) {
    label_regions(*piece, edits);
    keep_assumptions(*piece, edits);
  }
  for (const clang::ValueDecl* piece : code) {
    if (!needs_generating(*piece)) continue;
    generator.HandleTopLevelDecl(clang::DeclGroupRef(const_cast<clang::ValueDecl*>(piece)));
    // Clang leaves out an inline function that nothing calls.
    if (!llvm::isa<clang::FunctionDecl>(piece)) continue;
    if (piece->hasAttr<clang::CUDAGlobalAttr>() || promises_effects(*piece)) {
      generator.GetAddrOfGlobal(global_of(*piece), false);
    }
  }
  generator.HandleTranslationUnit(compiler.getASTContext());
  if (!is_valid()) return;
  for (llvm::Function& function : *generator.GetModule()) {
    if (const clang::Decl* source = generator.GetDeclForMangledName(function.getName())) annotate(function, *source);
  }
}

ProofModule::~ProofModule() = default;

bool ProofModule::is_valid() const { return !state_->diagnostics.hasErrorOccurred(); }

std::string ProofModule::symbol(const clang::ValueDecl& code) const {
  return state_->generator->GetMangledName(global_of(code)).str();
}

llvm::Function* ProofModule::function(const clang::FunctionDecl& definition) const {
  llvm::Function* function = state_->generator->GetModule()->getFunction(symbol(definition));
  return function && !function->isDeclaration() ? function : nullptr;
}

}  // namespace oxide::frontend
