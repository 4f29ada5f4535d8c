#include "attributes/evaluation.hpp"

#include <clang/Sema/EnterExpressionEvaluationContext.h>
#include <clang/Sema/Template.h>

namespace oxide::attributes {
namespace {

clang::Expr* substitute(clang::Sema& sema, clang::FunctionDecl& function, clang::Expr& argument) {
  const clang::Sema::InstantiatingTemplate instantiating(sema, function.getLocation(), &function);
  if (instantiating.isInvalid()) return nullptr;
  const clang::Sema::ContextRAII context(sema, &function);
  const clang::LocalInstantiationScope scope(sema);
  const clang::Sema::SFINAETrap trap(sema);
  const clang::EnterExpressionEvaluationContext constant(sema,
                                                         clang::Sema::ExpressionEvaluationContext::ConstantEvaluated);
  const clang::ExprResult result = sema.SubstExpr(&argument, sema.getTemplateInstantiationArgs(&function));
  return result.isUsable() && !trap.hasErrorOccurred() ? result.get() : nullptr;
}

}  // namespace

std::optional<std::int64_t> integer_argument(clang::Sema& sema, const clang::FunctionDecl& function,
                                             clang::Expr& argument) {
  const clang::Expr* value = &argument;
  if (value->containsErrors()) return std::nullopt;
  if (value->isInstantiationDependent()) value = substitute(sema, const_cast<clang::FunctionDecl&>(function), argument);
  clang::Expr::EvalResult result;
  if (!value || value->isValueDependent() || !value->EvaluateAsInt(result, sema.getASTContext())) return std::nullopt;
  return result.Val.getInt().tryExtValue();
}

bool meets_constraints(clang::Sema& sema, const clang::FunctionDecl& method) {
  if (!method.getTrailingRequiresClause() || method.isTemplated()) return true;
  clang::ConstraintSatisfaction satisfaction;
  return sema.CheckFunctionConstraints(&method, satisfaction) || satisfaction.IsSatisfied;
}

}  // namespace oxide::attributes
