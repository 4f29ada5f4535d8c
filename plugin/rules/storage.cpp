#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>

#include "attributes/marks.hpp"
#include "attributes/roles.hpp"
#include "rules/rules.hpp"

namespace oxide::rules {
namespace {

using attributes::Role;

bool has_initial_value(const clang::VarDecl& variable) {
  const auto* construction = llvm::dyn_cast_or_null<clang::CXXConstructExpr>(variable.getInit());
  if (!construction) return variable.hasInit();
  return construction->requiresZeroInitialization() || construction->getNumArgs() > 0 ||
         !construction->getConstructor()->isTrivial();
}

void check_shared(const clang::VarDecl& variable, Diagnostics& found) {
  Diagnostic diagnostic{Id::Attribute, &variable, variable.getLocation(), quoted(variable) + " is shared memory, so "};
  if (llvm::isa<clang::ParmVarDecl>(variable)) {
    if (attributes::has(*llvm::cast<clang::Decl>(variable.getDeclContext()), attributes::Mark::Kernel)) return;
    diagnostic.message += "it must be passed by reference";
  } else if (variable.hasLocalStorage()) {
    diagnostic.message += "it must be 'static'";
    diagnostic.notes.push_back({variable.getBeginLoc(), "make it static", "static "});
  } else if (!variable.hasAttr<clang::CUDASharedAttr>()) {
    diagnostic.message += "it must be a plain 'static' in device code or in a namespace";
  } else if (has_initial_value(variable)) {
    diagnostic.message += "it cannot have an initial value; have the kernel's threads fill it";
  } else {
    return;
  }
  found.push_back(std::move(diagnostic));
}

void check_constant(const clang::VarDecl& variable, Diagnostics& found) {
  const bool is_placed = variable.isFileVarDecl() && variable.hasAttr<clang::CUDAConstantAttr>();
  if (is_placed && !variable.getType().isConstQualified()) return;
  found.push_back({Id::Attribute, &variable, variable.getLocation(),
                   quoted(variable) + " is constant memory, which the host sets, so it must be a variable of its own " +
                       "in a namespace, without 'const'"});
}

void check_unnamed(const clang::FunctionDecl& function, Diagnostics& found) {
  walk(function, [&](const clang::Stmt& statement, bool) {
    clang::QualType type;
    if (const auto* allocation = llvm::dyn_cast<clang::CXXNewExpr>(&statement)) type = allocation->getAllocatedType();
    if (const auto* temporary = llvm::dyn_cast<clang::MaterializeTemporaryExpr>(&statement))
      type = temporary->getType();
    if (type.isNull() || !attributes::holds(type, Role::Shared)) return;
    found.push_back({Id::Attribute, &function, statement.getBeginLoc(),
                     quoted(type) + " is shared memory, so it must be declared as a 'static' variable"});
  });
}

}  // namespace

void check_storage(const Unit& unit, Diagnostics& found) {
  for (const clang::Decl* declaration : unit.declarations) {
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
    if (!variable || variable->isTemplated()) continue;
    if (attributes::holds(variable->getType(), Role::Shared)) check_shared(*variable, found);
    if (attributes::holds(variable->getType(), Role::Constant)) check_constant(*variable, found);
  }
  for (const clang::FunctionDecl* function : unit.functions) check_unnamed(*function, found);
}

}  // namespace oxide::rules
