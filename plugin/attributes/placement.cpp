#include "attributes/placement.hpp"

#include <clang/AST/Attr.h>

#include "attributes/roles.hpp"

namespace oxide::attributes {
namespace {

template <class Attribute>
void add(clang::Decl& declaration) {
  if (!declaration.hasAttr<Attribute>()) declaration.addAttr(Attribute::Create(declaration.getASTContext()));
}

bool is_host_local(const clang::VarDecl& variable) {
  const auto* function = llvm::dyn_cast<clang::FunctionDecl>(variable.getDeclContext());
  return function && !function->hasAttr<clang::CUDADeviceAttr>() && !function->hasAttr<clang::CUDAGlobalAttr>();
}

void place_variable(clang::VarDecl& variable) {
  if (variable.getStorageDuration() != clang::SD_Static || is_host_local(variable)) return;
  if (variable.hasAttr<clang::CUDADeviceAttr>() || variable.hasAttr<clang::CUDAConstantAttr>()) return;
  const clang::QualType type = variable.getType();
  if (holds(type, Role::Shared)) {
    add<clang::CUDASharedAttr>(variable);
  } else if (variable.isFileVarDecl() && role_of(type) == Role::Constant) {
    add<clang::CUDAConstantAttr>(variable);
  } else if (variable.isFileVarDecl() && !variable.hasAttr<clang::CUDASharedAttr>() && holds(type, Role::Atomic)) {
    add<clang::CUDADeviceAttr>(variable);
  }
}

void place_members(clang::DeclContext& scope) {
  for (clang::Decl* member : scope.noload_decls()) {
    if (llvm::isa<clang::VarDecl>(member)) place(*member);
    if (auto* inner = llvm::dyn_cast<clang::NamespaceDecl>(member)) place_members(*inner);
  }
}

}  // namespace

void place(clang::Decl& declaration) {
  if (declaration.isInvalidDecl() || declaration.isTemplated()) return;
  if (auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration)) place_variable(*variable);
  const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration);
  if (!function || !function->hasAttr<clang::CUDAGlobalAttr>()) return;
  for (clang::ParmVarDecl* parameter : function->parameters()) {
    if (holds(parameter->getType(), Role::Tma)) add<clang::CUDAGridConstantAttr>(*parameter);
  }
}

void place_neighbours(clang::Decl& function) {
  clang::DeclContext* outermost = function.getLexicalDeclContext();
  while (outermost->getLexicalParent() && !outermost->getLexicalParent()->isTranslationUnit()) {
    outermost = outermost->getLexicalParent();
  }
  if (!outermost->isTranslationUnit()) place_members(*outermost);
}

}  // namespace oxide::attributes
