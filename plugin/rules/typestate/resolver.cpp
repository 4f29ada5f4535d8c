#include "rules/typestate/resolver.hpp"

#include <clang/AST/ExprCXX.h>

#include "attributes/roles.hpp"
#include "rules/typestate/types.hpp"

namespace oxide::rules::typestate {
namespace {

using llvm::dyn_cast;

bool is_link(clang::QualType type) { return type->isPointerType() || type->isReferenceType(); }

}  // namespace

Objects Resolver::objects(const clang::VarDecl& variable) const {
  const Object object = Object::of(variable);
  const auto bound = variable.getType()->isReferenceType() ? state_.targets.find(object) : state_.targets.end();
  return bound == state_.targets.end() || bound->second.empty() ? Objects{object} : bound->second;
}

Objects Resolver::targets(const Objects& holders) const {
  Objects found;
  for (const Object& holder : holders) {
    if (holder.kind != Object::Kind::Current) continue;
    if (const auto bound = state_.targets.find(holder.root()); bound != state_.targets.end()) {
      found.insert(bound->second.begin(), bound->second.end());
    } else if (is_link(holder.type)) {
      found.insert(holder.part(Object::kPointee, holder.type->getPointeeType()));
    }
  }
  return found;
}

Objects Resolver::reachable(const clang::Expr& expression) const {
  Objects found = objects(expression);
  found.merge(targets(found));
  return found;
}

Objects Resolver::of_member(const clang::MemberExpr& member) const {
  if (const auto* variable = dyn_cast<clang::VarDecl>(member.getMemberDecl())) return objects(*variable);
  const auto* field = dyn_cast<clang::FieldDecl>(member.getMemberDecl());
  if (!field) return {};
  Objects found;
  for (const Object& base : objects(*member.getBase())) {
    found.insert(base.is_a(referent(member.getBase()->getType())) ? base.member(*field) : base);
  }
  return field->getType()->isReferenceType() ? targets(found) : found;
}

/// `get` hides which member a name stands for. In a pair and its kin, they come in order.
Objects Resolver::of_binding(const clang::BindingDecl& binding) const {
  if (!binding.getHoldingVar()) return objects(*binding.getBinding());
  const auto& whole = *llvm::cast<clang::DecompositionDecl>(binding.getDecomposedDecl());
  const unsigned position = llvm::find(whole.bindings(), &binding) - whole.bindings().begin();
  Objects found;
  for (Object object : objects(whole)) {
    if (const clang::CXXRecordDecl* record = object.type->getAsCXXRecordDecl()) {
      for (const clang::FieldDecl* field : record->fields()) {
        if (field->getFieldIndex() == position && object.member(*field).is_a(referent(binding.getType()))) {
          object = object.member(*field);
        }
      }
    }
    found.insert(object);
  }
  return found;
}

Objects Resolver::of_element(const clang::ArraySubscriptExpr& element) const {
  clang::Expr::EvalResult index;
  const bool is_known = element.getIdx()->EvaluateAsInt(index, context_) && index.Val.getInt().isIntN(31) &&
                        index.Val.getInt().isNonNegative();
  const std::intptr_t step = is_known ? index.Val.getInt().getExtValue() : std::intptr_t{Object::kAnyElement};
  const bool is_array = element.getBase()->IgnoreParenImpCasts()->getType()->isArrayType();
  Objects found;
  for (const Object& base : objects(*element.getBase())) {
    found.insert(is_array && base.type->isArrayType() ? base.part(step, element.getType()) : base);
  }
  return found;
}

/// A reference, pointer or slice that a function returns may lead into any of its arguments. An object with a life of
/// its own does not depend on them.
Objects Resolver::of_result(const Call& call) const {
  if (call.copies_or_moves()) return targets(objects(*call.arguments.front().value));
  const clang::QualType type = call.expression->getType();
  if (call.expression->isPRValue() && types_.is_tracked(type)) {
    const auto claims = claims_.find(call.expression);
    return claims == claims_.end() ? Objects() : claims->second;
  }
  Objects found;
  if (call.expression->isPRValue() && !attributes::any_part(type, is_link)) return found;
  for (const Argument& argument : call.arguments) {
    if (!argument.is_consumed) found.merge(reachable(*argument.value));
  }
  return found;
}

Objects Resolver::objects(const clang::Expr& written) const {
  const clang::Expr* expression = written.IgnoreParens();
  if (expression->isPRValue() && expression->getType()->isArithmeticType()) return {};
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(expression)) {
    if (const auto* variable = dyn_cast<clang::VarDecl>(name->getDecl())) return objects(*variable);
    const auto* binding = dyn_cast<clang::BindingDecl>(name->getDecl());
    return binding && binding->getBinding() ? of_binding(*binding) : Objects();
  }
  if (llvm::isa<clang::CXXThisExpr>(expression)) return {Object::self(referent(expression->getType()))};
  if (llvm::isa<clang::MaterializeTemporaryExpr>(expression)) return {Object::of(*expression)};
  if (const auto* member = dyn_cast<clang::MemberExpr>(expression)) return of_member(*member);
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(expression)) return of_element(*element);
  if (const std::optional<Call> call = Call::from(*expression)) return of_result(*call);
  if (const auto* cast = dyn_cast<clang::CastExpr>(expression);
      cast && cast->getCastKind() == clang::CK_LValueToRValue) {
    return targets(objects(*cast->getSubExpr()));
  }
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(expression)) {
    if (binary->isAssignmentOp()) return objects(*binary->getLHS());
    if (binary->isCommaOp()) return objects(*binary->getRHS());
  }
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(expression); unary && unary->isPostfix()) {
    return targets(objects(*unary->getSubExpr()));
  }
  // Casts, choices, braces, captures and the like stand for whatever their operands do.
  Objects found;
  for (const clang::Stmt* child : expression->children()) {
    if (const auto* operand = llvm::dyn_cast_or_null<clang::Expr>(child)) found.merge(objects(*operand));
  }
  return found;
}

}  // namespace oxide::rules::typestate
