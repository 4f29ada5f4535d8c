#include "rules/unit.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/PrettyPrinter.h>
#include <llvm/ADT/SmallPtrSet.h>

#include "attributes/marks.hpp"

namespace oxide::rules {
namespace {

bool is_namespace(const clang::DeclContext& scope, std::string_view name) {
  const auto* space = llvm::dyn_cast<clang::NamespaceDecl>(&scope);
  return space && space->getName() == llvm::StringRef(name);
}

}  // namespace

std::string quoted(const clang::NamedDecl& declaration) {
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&declaration);
  if (method && method->getParent()->isLambda()) return "the lambda";
  return "'" + declaration.getNameAsString() + "'";
}

std::string quoted(clang::QualType type) {
  clang::LangOptions language;
  language.CPlusPlus = language.Bool = true;
  clang::PrintingPolicy policy(language);
  policy.AnonymousTagLocations = false;
  return "'" + type.getAsString(policy) + "'";
}

const clang::FunctionDecl* named_kernel(const clang::Stmt* expression) {
  llvm::SmallPtrSet<const clang::Stmt*, 4> seen;
  while (expression && seen.insert(expression).second) {
    const clang::Expr* value = llvm::cast<clang::Expr>(expression)->IgnoreParenCasts();
    if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(value)) {
      expression = unary->getSubExpr();
      continue;
    }
    const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(value);
    if (!name) break;
    if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(name->getDecl())) {
      return attributes::has(*function, attributes::Mark::Kernel) ? function : nullptr;
    }
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(name->getDecl());
    expression = variable ? variable->getAnyInitializer() : nullptr;
  }
  return nullptr;
}

bool is_in_oxide(const clang::Decl& declaration, std::string_view inner) {
  const clang::DeclContext* scope = declaration.getDeclContext()->getEnclosingNamespaceContext();
  if (!inner.empty()) {
    if (!is_namespace(*scope, inner)) return false;
    scope = scope->getParent();
  }
  return is_namespace(*scope, "oxide") && scope->getParent()->getRedeclContext()->isTranslationUnit();
}

}  // namespace oxide::rules
