// The declarations of a source file, gathered as Clang hands them over.
#pragma once

#include <llvm/ADT/SetVector.h>

#include <vector>

#include "frontend/options.hpp"
#include "frontend/report.hpp"
#include "rules/unit.hpp"

namespace clang {
class DeclGroupRef;
class FunctionTemplateDecl;
class VarDecl;
}  // namespace clang

namespace oxide::frontend {

class Inventory {
 public:
  explicit Inventory(const rules::Origins& origins) : origins_(origins) {}

  /// Also places the variables among them. `errors` is how many Clang has reported so far.
  void add(clang::DeclGroupRef group, unsigned errors);

  /// Fills the unit's lists, leaving out what Clang's errors may have damaged.
  void fill(rules::Unit& unit, const Options& options) const;

  std::vector<const clang::FunctionTemplateDecl*> uninstantiated_kernels(const Options& options) const;
  std::vector<const clang::VarDecl*> constants() const;
  bool has_host_code() const;

  /// Whether none of the code can have been damaged by an error of Clang's.
  bool is_intact(const std::vector<rules::Reached>& reach) const;

 private:
  void visit(clang::Decl& declaration, bool is_users, bool is_damaged);
  bool is_intact(const clang::Decl& declaration) const;
  bool is_checked(const clang::FunctionDecl& function, const Options& options) const;

  const rules::Origins& origins_;
  llvm::SetVector<const clang::Decl*> users_;
  /// From any header.
  llvm::SetVector<const clang::FunctionDecl*> kernels_;
  llvm::SetVector<const clang::VarDecl*> constants_;
  llvm::DenseSet<const clang::Decl*> damaged_;
  unsigned errors_ = 0;
  /// An error outside a function's body may have silently changed the meaning of all that follows.
  bool is_tainted_ = false;
};

}  // namespace oxide::frontend
