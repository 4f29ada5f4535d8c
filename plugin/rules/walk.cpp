#include "rules/walk.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/SmallPtrSet.h>

#include "attributes/marks.hpp"
#include "rules/origin.hpp"

namespace oxide::rules {
namespace {

using attributes::Mark;
using llvm::dyn_cast;

struct Pending {
  const clang::Stmt* statement;
  bool is_unsafe;
};
using Stack = llvm::SmallVector<Pending, 32>;

void push_variable(const clang::VarDecl& variable, bool is_unsafe, Stack& stack) {
  is_unsafe |= attributes::has(variable, Mark::Unsafe);
  stack.push_back({variable.getInit(), is_unsafe});
  if (const auto* decomposition = dyn_cast<clang::DecompositionDecl>(&variable)) {
    for (const clang::BindingDecl* binding : decomposition->flat_bindings()) {
      if (const clang::VarDecl* holder = binding->getHoldingVar()) stack.push_back({holder->getInit(), is_unsafe});
    }
  }
}

bool is_decided(const clang::IfStmt& branch) {
  const auto* condition = branch.isConstexpr() ? dyn_cast<clang::ConstantExpr>(branch.getCond()) : nullptr;
  return condition && condition->getResultAPValueKind() == clang::APValue::Int;
}

void push_children(const clang::Stmt& statement, bool is_unsafe, Stack& stack) {
  const auto push = [&](const clang::Stmt* child) { stack.push_back({child, is_unsafe}); };
  if (llvm::isa<clang::UnaryExprOrTypeTraitExpr, clang::CXXNoexceptExpr>(statement)) return;
  if (const auto* declarations = dyn_cast<clang::DeclStmt>(&statement)) {
    for (const clang::Decl* declaration : declarations->decls()) {
      if (const auto* variable = dyn_cast<clang::VarDecl>(declaration)) push_variable(*variable, is_unsafe, stack);
    }
  } else if (const auto* branch = dyn_cast<clang::IfStmt>(&statement); branch && is_decided(*branch)) {
    push(branch->getInit());
    push(branch->getConditionVariableDeclStmt());
    const bool is_taken = llvm::cast<clang::ConstantExpr>(branch->getCond())->getResultAsAPSInt().getBoolValue();
    push(is_taken ? branch->getThen() : branch->getElse());
  } else if (const auto* lambda = dyn_cast<clang::LambdaExpr>(&statement)) {
    llvm::for_each(lambda->capture_inits(), push);
  } else if (const auto* argument = dyn_cast<clang::CXXDefaultArgExpr>(&statement)) {
    push(argument->getExpr());
  } else if (const auto* initializer = dyn_cast<clang::CXXDefaultInitExpr>(&statement)) {
    push(initializer->getExpr());
  } else if (const auto* opaque = dyn_cast<clang::OpaqueValueExpr>(&statement); opaque && opaque->isUnique()) {
    push(opaque->getSourceExpr());
  } else {
    llvm::for_each(statement.children(), push);
    if (const auto* list = dyn_cast<clang::InitListExpr>(&statement)) push(list->getArrayFiller());
    if (const auto* loop = dyn_cast<clang::ArrayInitLoopExpr>(&statement)) push(loop->getCommonExpr()->getSourceExpr());
  }
}

const clang::ValueDecl* definition_of(const clang::ValueDecl& declaration) {
  const clang::ValueDecl* definition = nullptr;
  if (const auto* function = dyn_cast<clang::FunctionDecl>(&declaration)) definition = function->getDefinition();
  if (const auto* variable = dyn_cast<clang::VarDecl>(&declaration)) definition = variable->getDefinition();
  return definition ? definition : &declaration;
}

class UseFinder {
 public:
  std::vector<Use> find(const clang::ValueDecl& code) && {
    walk(code, [this](const clang::Stmt& statement, bool is_unsafe) {
      is_unsafe_ = is_unsafe;
      visit(statement);
    });
    is_unsafe_ = attributes::has(code, Mark::Unsafe);
    if (const auto* function = dyn_cast<clang::FunctionDecl>(&code)) add_implicit_calls(*function);
    return std::move(uses_);
  }

 private:
  void add(const clang::ValueDecl* target, clang::SourceLocation where) {
    const auto* variable = llvm::dyn_cast_or_null<clang::VarDecl>(target);
    if (variable ? variable->hasGlobalStorage() : llvm::isa_and_nonnull<clang::FunctionDecl>(target)) {
      uses_.push_back({definition_of(*target), where, is_unsafe_});
    }
  }

  void add_destructor(clang::QualType type, clang::SourceLocation where) {
    const clang::CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (record && record->hasDefinition() && !record->hasTrivialDestructor()) add(record->getDestructor(), where);
  }

  void add_implicit_calls(const clang::FunctionDecl& function) {
    const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
    if (!method) return;
    const clang::CXXRecordDecl& record = *method->getParent();
    const clang::SourceLocation where = method->getLocation();
    if (method->isLambdaStaticInvoker()) add(record.getLambdaCallOperator(), where);
    if (!llvm::isa<clang::CXXDestructorDecl>(method)) return;
    for (const clang::CXXBaseSpecifier& base : record.bases()) add_destructor(base.getType(), where);
    for (const clang::FieldDecl* field : record.fields()) add_destructor(field->getType(), where);
  }

  void visit(const clang::Stmt& statement) {
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(&statement)) {
      add(name->getDecl(), name->getLocation());
    } else if (const auto* member = dyn_cast<clang::MemberExpr>(&statement)) {
      add(member->getMemberDecl(), member->getMemberLoc());
    } else if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(&statement)) {
      add(construction->getConstructor(), construction->getLocation());
    } else if (const auto* inherited = dyn_cast<clang::CXXInheritedCtorInitExpr>(&statement)) {
      add(inherited->getConstructor(), inherited->getLocation());
    } else if (const auto* temporary = dyn_cast<clang::CXXBindTemporaryExpr>(&statement)) {
      add_destructor(temporary->getType(), temporary->getExprLoc());
    } else if (const auto* allocation = dyn_cast<clang::CXXNewExpr>(&statement)) {
      add(allocation->getOperatorNew(), allocation->getExprLoc());
    } else if (const auto* release = dyn_cast<clang::CXXDeleteExpr>(&statement)) {
      add(release->getOperatorDelete(), release->getExprLoc());
    } else if (const auto* declarations = dyn_cast<clang::DeclStmt>(&statement)) {
      for (const clang::Decl* declaration : declarations->decls()) {
        const auto* variable = dyn_cast<clang::VarDecl>(declaration);
        if (variable) add_destructor(variable->getType(), variable->getLocation());
      }
    }
  }

  std::vector<Use> uses_;
  bool is_unsafe_ = false;
};

}  // namespace

void walk(const clang::Decl& code, llvm::function_ref<void(const clang::Stmt&, bool)> visit) {
  Stack stack;
  const bool is_unsafe = attributes::has(code, Mark::Unsafe);
  if (const auto* variable = dyn_cast<clang::VarDecl>(&code)) stack.push_back({variable->getInit(), is_unsafe});
  if (const auto* function = dyn_cast<clang::FunctionDecl>(&code)) stack.push_back({function->getBody(), is_unsafe});
  if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&code)) {
    for (const clang::CXXCtorInitializer* initializer : llvm::reverse(constructor->inits())) {
      stack.push_back({initializer->getInit(), is_unsafe});
    }
  }
  while (!stack.empty()) {
    const Pending next = stack.pop_back_val();
    if (!next.statement) continue;
    visit(*next.statement, next.is_unsafe);
    const std::size_t first_child = stack.size();
    push_children(*next.statement, next.is_unsafe || attributes::find(*next.statement, Mark::Unsafe), stack);
    std::reverse(stack.begin() + first_child, stack.end());
  }
}

const std::vector<Use>& UseGraph::uses(const clang::ValueDecl& code) const {
  const auto [entry, is_new] = uses_.try_emplace(&code);
  if (is_new) entry->second = UseFinder().find(code);
  return entry->second;
}

std::vector<Reached> UseGraph::reach(const clang::ValueDecl& root) const {
  std::vector<Reached> reached;
  llvm::SmallPtrSet<const clang::ValueDecl*, 32> seen;
  // Trusted code waits until all the rest is known, so that code reached in both ways counts as untrusted.
  std::vector<Reached> untrusted{{&root, root.getLocation(), false}};
  std::vector<Reached> trusted;
  while (!untrusted.empty() || !trusted.empty()) {
    std::vector<Reached>& pending = untrusted.empty() ? trusted : untrusted;
    const Reached from = pending.back();
    pending.pop_back();
    if (!seen.insert(from.code).second) continue;
    reached.push_back(from);
    for (const Use& use : llvm::reverse(uses(*from.code))) {
      const bool is_trusted = from.is_trusted || use.is_unsafe;
      const clang::SourceLocation site = origins_.is_visible(use.where) ? use.where : from.site;
      (is_trusted ? trusted : untrusted).push_back({use.target, site, is_trusted});
    }
  }
  return reached;
}

}  // namespace oxide::rules
