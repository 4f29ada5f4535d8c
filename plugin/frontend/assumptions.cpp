#include "frontend/assumptions.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/Builtins.h>
#include <llvm/ADT/SetVector.h>

#include "frontend/tree_edits.hpp"
#include "rules/walk.hpp"

namespace oxide::frontend {
namespace {

/// One that plainly changes something stays dropped, since the real code does not run it.
bool is_dropped_assumption(const clang::Stmt* statement, const clang::ASTContext& context) {
  const auto* call = llvm::dyn_cast_or_null<clang::CallExpr>(statement);
  return call && call->getBuiltinCallee() == clang::Builtin::BI__builtin_assume &&
         call->getArg(0)->HasSideEffects(context) && !call->getArg(0)->HasSideEffects(context, false);
}

clang::Expr* with_condition_first(clang::CallExpr& call, const clang::ASTContext& context) {
  clang::Expr* condition = call.getArg(0);
  clang::Expr* value = new (context) clang::OpaqueValueExpr(condition->getExprLoc(), condition->getType(),
                                                            clang::VK_PRValue, clang::OK_Ordinary, condition);
  clang::Expr* assumption = clang::CallExpr::Create(context, call.getCallee(), value, call.getType(), clang::VK_PRValue,
                                                    call.getRParenLoc(), {});
  return clang::PseudoObjectExpr::Create(context, &call, {value, assumption}, clang::PseudoObjectExpr::NoResult);
}

}  // namespace

void keep_assumptions(const clang::ValueDecl& code, TreeEdits& edits) {
  const clang::ASTContext& context = code.getASTContext();
  llvm::SetVector<clang::Stmt**> slots;
  rules::walk(code, [&](const clang::Stmt& statement, bool) {
    for (clang::Stmt*& child : const_cast<clang::Stmt&>(statement).children()) {
      if (is_dropped_assumption(child, context)) slots.insert(&child);
    }
  });
  for (clang::Stmt** slot : slots)
    edits.replace(*slot, with_condition_first(*llvm::cast<clang::CallExpr>(*slot), context));
}

}  // namespace oxide::frontend
