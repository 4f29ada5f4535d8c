// The IR that the prover reads. It is generated apart from the real code, so that it is the same at every optimisation
// level, and exists under `-fsyntax-only` and in an editor.
#pragma once

#include <memory>
#include <span>
#include <string>

namespace clang {
class CompilerInstance;
class FunctionDecl;
class ValueDecl;
}  // namespace clang

namespace llvm {
class Function;
}  // namespace llvm

namespace oxide::frontend {

class ProofModule {
 public:
  /// `code` must hold, once each, all that its functions reach. Clang's errors go to the compiler's diagnostics.
  ProofModule(clang::CompilerInstance& compiler, std::span<const clang::ValueDecl* const> code);
  ~ProofModule();

  /// Whether Clang could generate it. Nothing else may be asked otherwise.
  bool is_valid() const;

  /// The name that a function or variable has in the device image.
  std::string symbol(const clang::ValueDecl& code) const;

  /// With line tables, value names, and its `unsafe` regions marked. Null if it has no body on the device.
  llvm::Function* function(const clang::FunctionDecl& definition) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace oxide::frontend
