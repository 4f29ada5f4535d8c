#include "frontend/inventory.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>

#include "attributes/marks.hpp"
#include "attributes/placement.hpp"
#include "attributes/roles.hpp"
#include "frontend/names.hpp"
#include "frontend/source_order.hpp"

namespace oxide::frontend {
namespace {

using attributes::Mark;
using llvm::dyn_cast;

bool is_concrete_definition(const clang::FunctionDecl& function) {
  return function.doesThisDeclarationHaveABody() && !function.isTemplated();
}

bool is_valid_function(const clang::Decl* declaration) {
  const clang::FunctionDecl* function = declaration->getAsFunction();
  return function && !function->isInvalidDecl();
}

bool has_errors_inside(const clang::Decl& code) {
  bool has_errors = code.isInvalidDecl();
  rules::walk(code, [&](const clang::Stmt& statement, bool) {
    if (const auto* expression = dyn_cast<clang::Expr>(&statement)) has_errors |= expression->containsErrors();
    if (const auto* declarations = dyn_cast<clang::DeclStmt>(&statement)) {
      has_errors |=
          llvm::any_of(declarations->decls(), [](const clang::Decl* local) { return local->isInvalidDecl(); });
    }
  });
  return has_errors;
}

bool is_selected(const clang::NamedDecl& kernel, const Options& options) {
  return options.kernel.empty() || options.kernel == kernel.getNameAsString() ||
         options.kernel == kernel.getQualifiedNameAsString() || options.kernel == entity_name(kernel);
}

}  // namespace

void Inventory::add(clang::DeclGroupRef group, unsigned errors) {
  // Helpers are instantiated long after the code that needs them. An error in one makes it invalid.
  const auto* function = group.isSingleDecl() ? dyn_cast<clang::FunctionDecl>(group.getSingleDecl()) : nullptr;
  if (function && function->isTemplateInstantiation() && !function->hasAttr<clang::CUDAGlobalAttr>()) {
    return visit(*group.getSingleDecl(), origins_.is_visible(function->getLocation()), false);
  }
  const bool has_new_errors = std::exchange(errors_, errors) != errors;
  is_tainted_ |= has_new_errors && !llvm::all_of(group, is_valid_function);
  for (clang::Decl* declaration : group) {
    visit(*declaration, origins_.is_visible(declaration->getLocation()), has_new_errors || is_tainted_);
  }
}

void Inventory::visit(clang::Decl& declaration, bool is_users, bool is_damaged) {
  attributes::place(declaration);
  if (is_damaged) damaged_.insert(&declaration);
  if (is_users) users_.insert(&declaration);
  if (const auto* variable = dyn_cast<clang::VarDecl>(&declaration)) {
    if (variable->hasAttr<clang::CUDAConstantAttr>()) constants_.insert(variable);
  } else if (const auto* function = dyn_cast<clang::FunctionDecl>(&declaration)) {
    if (function->hasAttr<clang::CUDAGlobalAttr>()) kernels_.insert(function);
    for (clang::ParmVarDecl* parameter : function->parameters()) visit(*parameter, is_users, is_damaged);
  } else if (const auto* pattern = dyn_cast<clang::TemplateDecl>(&declaration)) {
    if (pattern->getTemplatedDecl()) visit(*pattern->getTemplatedDecl(), is_users, is_damaged);
  } else if (const auto* befriended = dyn_cast<clang::FriendDecl>(&declaration)) {
    if (befriended->getFriendDecl()) visit(*befriended->getFriendDecl(), is_users, is_damaged);
  }
  const auto* scope = dyn_cast<clang::DeclContext>(&declaration);
  if (!scope) return;
  const bool may_span_files = scope->getRedeclContext()->isFileContext();
  for (clang::Decl* member : scope->noload_decls()) {
    visit(*member, may_span_files ? origins_.is_visible(member->getLocation()) : is_users, is_damaged);
  }
}

bool Inventory::is_intact(const clang::Decl& declaration) const {
  if (!declaration.getASTContext().getDiagnostics().hasErrorOccurred()) return true;
  const auto* function = dyn_cast<clang::FunctionDecl>(&declaration);
  if (function && damaged_.contains(function->getTemplateInstantiationPattern())) return false;
  return !damaged_.contains(&declaration) && !has_errors_inside(declaration);
}

bool Inventory::is_intact(const std::vector<rules::Reached>& reach) const {
  return llvm::all_of(reach, [&](const rules::Reached& reached) { return is_intact(*reached.code); });
}

bool Inventory::is_checked(const clang::FunctionDecl& function, const Options& options) const {
  return attributes::has(function, Mark::Kernel) || (options.check_cuda && users_.contains(&function));
}

void Inventory::fill(rules::Unit& unit, const Options& options) const {
  llvm::DenseMap<const clang::FunctionDecl*, llvm::SmallVector<const clang::NamedDecl*, 1>> exports;
  for (const clang::Decl* declaration : users_) {
    if (!is_intact(*declaration)) continue;
    unit.declarations.push_back(declaration);
    const auto* function = dyn_cast<clang::FunctionDecl>(declaration);
    if (function && is_concrete_definition(*function)) unit.functions.push_back(function);
    const auto* variable = dyn_cast<clang::VarDecl>(declaration);
    if (!variable || variable->isTemplated() || !attributes::has(*variable, Mark::Kernel)) continue;
    if (const clang::FunctionDecl* kernel = rules::named_kernel(variable->getInit())) {
      exports[kernel->getDefinition()].push_back(variable);
    }
  }

  for (const clang::FunctionDecl* function : kernels_) {
    if (!is_concrete_definition(*function) || !is_checked(*function, options)) continue;
    const std::vector<rules::Reached> reach = unit.graph.reach(*function);
    if (!is_intact(reach)) continue;
    llvm::SmallVector<const clang::NamedDecl*, 1> names = exports.lookup(function);
    if (names.empty() || function->getTemplateSpecializationKind() == clang::TSK_Undeclared)
      names.insert(names.begin(), function);
    for (const clang::NamedDecl* name : names) {
      if (!is_selected(*name, options) && !is_selected(*function, options)) continue;
      unit.kernels.push_back({function, name, !attributes::has(*function, Mark::Kernel), reach});
    }
  }
  // Instantiations arrive last, in an order that means nothing to a reader.
  sort_by_source(unit.kernels, unit.context.getSourceManager(),
                 [](const rules::Kernel& kernel) { return kernel.declaration->getLocation(); });
}

std::vector<const clang::FunctionTemplateDecl*> Inventory::uninstantiated_kernels(const Options& options) const {
  std::vector<const clang::FunctionTemplateDecl*> unchecked;
  for (const clang::FunctionDecl* function : kernels_) {
    const clang::FunctionTemplateDecl* pattern = function->getDescribedFunctionTemplate();
    if (!pattern || !function->doesThisDeclarationHaveABody() || !users_.contains(function)) continue;
    if (!is_checked(*function, options) || !is_selected(*function, options)) continue;
    const auto is_instantiated = [](const clang::FunctionDecl* instance) {
      return instance->isTemplateInstantiation() && instance->hasBody();
    };
    if (llvm::none_of(pattern->specializations(), is_instantiated)) unchecked.push_back(pattern);
  }
  return unchecked;
}

std::vector<const clang::VarDecl*> Inventory::constants() const {
  std::vector<const clang::VarDecl*> found;
  for (const clang::VarDecl* variable : constants_) {
    if (attributes::role_of(variable->getType()) == attributes::Role::Constant && is_intact(*variable) &&
        variable->isThisDeclarationADefinition() != clang::VarDecl::DeclarationOnly) {
      found.push_back(variable);
    }
  }
  return found;
}

bool Inventory::has_host_code() const {
  return llvm::any_of(users_, [](const clang::Decl* declaration) {
    const auto* function = dyn_cast<clang::FunctionDecl>(declaration);
    return function && is_concrete_definition(*function) && !function->isInlined() &&
           !function->isTemplateInstantiation() && !function->hasAttr<clang::CUDADeviceAttr>() &&
           !function->hasAttr<clang::CUDAGlobalAttr>();
  });
}

}  // namespace oxide::frontend
