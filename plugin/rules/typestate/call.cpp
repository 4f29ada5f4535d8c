#include "rules/typestate/call.hpp"

#include <clang/AST/ExprCXX.h>

#include "attributes/marks.hpp"

namespace oxide::rules::typestate {

using attributes::Mark;
using llvm::dyn_cast;

std::optional<Call> Call::from(const clang::Expr& expression) {
  Call call{&expression, nullptr};
  llvm::ArrayRef<const clang::Expr*> values;
  const clang::Expr* object = nullptr;
  if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(&expression)) {
    call.callee = construction->getConstructor();
    values = {construction->getArgs(), construction->getNumArgs()};
  } else if (const auto* written = dyn_cast<clang::CallExpr>(&expression)) {
    call.callee = written->getDirectCallee();
    values = {written->getArgs(), written->getNumArgs()};
    const auto* method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(call.callee);
    if (const auto* method_call = dyn_cast<clang::CXXMemberCallExpr>(written)) {
      object = method_call->getImplicitObjectArgument();
    } else if (method && llvm::isa<clang::CXXOperatorCallExpr>(written) && !method->isExplicitObjectMemberFunction()) {
      object = values.consume_front();
    }
  } else {
    return std::nullopt;
  }

  call.has_object = object != nullptr;
  if (object) call.arguments.push_back({object, nullptr, call.callee && attributes::has(*call.callee, Mark::Consumes)});
  for (const auto [index, value] : llvm::enumerate(values)) {
    const bool is_named = call.callee && index < call.callee->getNumParams();
    const clang::ParmVarDecl* parameter = is_named ? call.callee->getParamDecl(index) : nullptr;
    call.arguments.push_back({value, parameter, parameter && attributes::has(*parameter, Mark::Consumes)});
  }
  return call;
}

bool Call::copies_or_moves() const {
  const auto* constructor = llvm::dyn_cast_or_null<clang::CXXConstructorDecl>(callee);
  return constructor && constructor->isCopyOrMoveConstructor();
}

bool Call::assigns() const {
  const auto* method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(callee);
  return method && has_object && (method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator());
}

const clang::Expr& source_of(const clang::Expr& argument) {
  const clang::Expr* source = &argument;
  const clang::Expr* value = argument.IgnoreParens();
  if (const auto* bound = dyn_cast<clang::CXXBindTemporaryExpr>(value)) value = bound->getSubExpr();
  const auto* copy = dyn_cast<clang::CXXConstructExpr>(value);
  if (copy && copy->getConstructor()->isCopyOrMoveConstructor()) source = copy->getArg(0);
  const auto* load = dyn_cast<clang::ImplicitCastExpr>(value);
  if (load && load->getCastKind() == clang::CK_LValueToRValue && !load->getType()->isPointerType())
    source = load->getSubExpr();
  return *source;
}

}  // namespace oxide::rules::typestate
