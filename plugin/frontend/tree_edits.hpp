// Changes to the syntax tree that only the prover's code generator may see.
#pragma once

#include <clang/AST/Stmt.h>

#include <utility>
#include <vector>

namespace oxide::frontend {

/// Undoes them all when it goes.
class TreeEdits {
 public:
  TreeEdits() = default;
  TreeEdits(const TreeEdits&) = delete;
  TreeEdits& operator=(const TreeEdits&) = delete;

  ~TreeEdits() {
    for (const auto& [slot, original] : llvm::reverse(statements_)) *slot = original;
    for (const auto& [locals, original] : llvm::reverse(groups_)) locals->setDeclGroup(original);
  }

  void replace(clang::Stmt*& slot, clang::Stmt* statement) {
    statements_.emplace_back(&slot, std::exchange(slot, statement));
  }

  void regroup(clang::DeclStmt& locals, clang::DeclGroupRef group) {
    groups_.emplace_back(&locals, locals.getDeclGroup());
    locals.setDeclGroup(group);
  }

 private:
  std::vector<std::pair<clang::Stmt**, clang::Stmt*>> statements_;
  std::vector<std::pair<clang::DeclStmt*, clang::DeclGroupRef>> groups_;
};

}  // namespace oxide::frontend
