#include "rules/typestate/transfer.hpp"

#include <clang/AST/ExprCXX.h>

#include "attributes/marks.hpp"
#include "attributes/roles.hpp"
#include "rules/typestate/types.hpp"
#include "rules/unit.hpp"

namespace oxide::rules::typestate {
namespace {

using attributes::Mark;
using llvm::dyn_cast;

Objects only(Objects objects, llvm::function_ref<bool(const Object&)> is_wanted) {
  std::erase_if(objects, [&](const Object& object) { return !is_wanted(object); });
  return objects;
}

Objects of_type(Objects objects, clang::QualType type) {
  return only(std::move(objects), [&](const Object& object) { return object.is_a(type); });
}

bool is_claim(const Object& object) { return object.kind == Object::Kind::Claimed; }

bool is_member_of(const clang::FunctionDecl& function, clang::QualType type) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  return method && method->getParent() == type->getAsCXXRecordDecl();
}

}  // namespace

Transfer::Transfer(Setting& setting, State& state, Messages& messages)
    : setting_(setting),
      state_(state),
      messages_(messages),
      resolver_(setting.unit.context, setting.types, state, setting.result_claims) {}

void Transfer::enter() {
  const clang::FunctionDecl& function = setting_.function;
  const auto owe = [&](const Object& object, bool parts_only, clang::SourceLocation where) {
    for (const Object& part : setting_.types.obligations(object, parts_only)) state_.owed[part] = {where};
  };
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  if (method && method->isImplicitObjectMemberFunction() && attributes::has(function, Mark::Consumes)) {
    owe(Object::self(method->getFunctionObjectParameterType()), true, function.getLocation());
  }
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    const bool is_consumed = attributes::has(*parameter, Mark::Consumes);
    if (!is_consumed && parameter->getType()->isReferenceType()) continue;
    const Object object = Object::of(*parameter);
    owe(object, is_consumed && is_member_of(function, object.type), parameter->getLocation());
  }
}

void Transfer::settle(const Object& object, clang::SourceLocation where, std::string_view ending) {
  std::erase_if(state_.owed, [&](const auto& entry) {
    if (object.contains(entry.first)) messages_.leak(where, entry.first, entry.second, ending);
    return object.contains(entry.first);
  });
}

void Transfer::destroy(const clang::VarDecl& variable, clang::SourceLocation where) {
  const clang::CXXRecordDecl* record = variable.getType()->getAsCXXRecordDecl();
  const Summary* summary = record ? setting_.summary_of({nullptr, record->getDestructor()}) : nullptr;
  if (!summary) return;
  for (const auto& [theirs, event] : summary->consumed) {
    const Objects objects = theirs.is_self() ? follow({Object::of(variable)}, theirs) : Objects{theirs};
    for (const Object& object : objects) {
      const auto* death = find_overlap(state_.consumed, object);
      if (death) messages_.use_after_consume(where, death->first, death->second, true);
    }
    release(consume(objects, theirs.type, where, {where, event.is_certain}));
  }
}

void Transfer::end_scope(const clang::VarDecl& variable, clang::SourceLocation where) {
  if (llvm::isa<clang::ParmVarDecl>(variable)) return;
  destroy(variable, where);
  settle(Object::of(variable), where, "it goes out of scope here");
  state_.targets.erase(Object::of(variable));
}

void Transfer::leave(clang::SourceLocation where) {
  for (const auto& [object, creation] : state_.owed) {
    // A function that takes one of the user's own objects and never passes it on is where that object ends.
    const clang::CXXRecordDecl* record = object.type->getAsCXXRecordDecl();
    const bool is_last_owner = object.variable && attributes::has(*object.variable, Mark::Consumes) && record &&
                               !setting_.unit.origins.is_library(record->getLocation());
    if (is_last_owner && !setting_.ever_consumed.contains(object)) continue;
    messages_.leak(where, object, creation, "the function ends here");
  }
}

void Transfer::create(const Object& object, const clang::Expr* value, clang::SourceLocation where) {
  const Objects targets = value ? resolver_.objects(*value) : Objects();
  settle(object, where, "it is made again here");
  state_.renew(object);
  state_.targets[object.root()] = targets;
  if (object.variable && (object.variable->getType()->isReferenceType() || object.variable->hasGlobalStorage())) return;
  // A forbidden copy has been reported already.
  if (value && source_of(*value->IgnoreImplicit()).isLValue()) return;
  for (const Object& part : setting_.types.obligations(object)) state_.owed[part] = {where};
}

void Transfer::declare(const clang::VarDecl& variable) {
  create(Object::of(variable), variable.getInit(), variable.getLocation());
}

void Transfer::bind(const Objects& holders, const Objects& targets) {
  for (const Object& holder : holders) {
    if (holder.kind != Object::Kind::Current) continue;
    const bool replaces = holders.size() == 1 && holder.path.empty();
    if (!replaces && targets.empty()) continue;
    Objects& known = state_.targets[holder.root()];
    if (replaces) known.clear();
    known.insert(targets.begin(), targets.end());
  }
}

void Transfer::check_use(const clang::Expr& use, const Objects& objects) {
  for (const Object& object : objects) {
    if (const auto* death = find_overlap(state_.consumed, object)) {
      const bool is_direct = object.is_a(referent(use.getType())) || !object.path.empty();
      messages_.use_after_consume(use.getSourceRange(), death->first, death->second, is_direct);
    }
  }
}

/// Returns the claims that the consumed objects held.
Objects Transfer::consume(const Objects& candidates, clang::QualType type, clang::SourceRange use, const Event& event) {
  Objects objects = of_type(candidates, type);
  if (objects.empty()) {
    for (const Object& container : candidates) {
      const auto is_wanted = [&](clang::QualType part) { return Object::self(part).is_a(type); };
      if (container.kind != Object::Kind::Current || !attributes::any_part(container.type, is_wanted)) continue;
      objects.insert(container.part(container.type->isArrayType() ? Object::kAnyElement : Object::kContents, type));
    }
  }
  const bool is_certain = event.is_certain && objects.size() == 1;
  for (const Object& object : objects) {
    if (object.has_step(Object::kAnyElement)) {
      messages_.unknown_element(use);
    } else {
      state_.consumed[object] = {event.where, is_certain};
      setting_.ever_consumed.insert(object);
    }
    for (auto& [owed, creation] : state_.owed) creation.is_certain &= !object.overlaps(owed);
    if (is_certain) {
      std::erase_if(state_.owed, [&](const auto& entry) {
        return object.contains(entry.first) ||
               (entry.first.has_step(Object::kContents) && entry.first.overlaps(object));
      });
    }
  }
  const Objects claims = is_certain ? only(resolver_.targets(objects), is_claim) : Objects();
  return claims.size() <= 1 || objects.begin()->path.empty() ? claims : Objects();
}

void Transfer::release(const Objects& claims) {
  for (const Object& storage : claims) state_.claimed.erase(storage.as(Object::Kind::Current));
}

void Transfer::claim(const Object& storage, clang::SourceLocation where) {
  if (const auto* first = find_overlap(state_.claimed, storage)) messages_.second_claim(where, storage, first->second);
  setting_.claims.insert(storage);
}

void Transfer::overwrite(const clang::Expr& target, const clang::Expr& value) {
  const Objects holders = resolver_.objects(target);
  const Objects objects = of_type(holders, target.getType());
  if (objects.empty()) return check_use(target, holders);
  const Objects targets = value.isGLValue() ? resolver_.targets(resolver_.objects(value)) : resolver_.objects(value);
  for (const Object& object : objects) {
    // A new value mends a consumed object, but not the consumed object that it is a member of.
    const auto* death = find_overlap(state_.consumed, object);
    if (death && !object.contains(death->first)) check_use(target, {object});
    const bool is_ours = object.variable && object.variable->hasLocalStorage() && !object.has_step(Object::kPointee) &&
                         !object.variable->getType()->isReferenceType() &&
                         object.variable->getDeclContext() == &setting_.function;
    for (const Object& part : setting_.types.obligations(object)) {
      const auto* end = find_overlap(state_.consumed, part);
      if (!end || !end->second.is_certain) {
        const auto owed = state_.owed.find(part);
        const Event creation = owed != state_.owed.end() ? owed->second : Event{target.getBeginLoc()};
        messages_.leak(target.getBeginLoc(), part, creation, "it is overwritten here");
      }
      if (is_ours) state_.owed[part] = {target.getBeginLoc()};
    }
    if (objects.size() == 1 && !object.has_step(Object::kAnyElement)) state_.renew(object);
  }
  bind(objects, targets);
}

/// The caller's objects that an object in the callee's summary stands for.
Objects Transfer::translate(const Call& call, const Object& theirs) const {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(call.callee);
  const auto* parameter = llvm::dyn_cast_or_null<clang::ParmVarDecl>(theirs.variable);
  Objects roots;
  if (parameter && parameter->getDeclContext()->Equals(call.callee)) {
    roots = resolver_.objects(*call.arguments[parameter->getFunctionScopeIndex() + call.has_object].value);
  } else if (theirs.variable) {
    roots = resolver_.objects(*theirs.variable);
  } else if (method && call.has_object && !method->getParent()->isLambda()) {
    roots = resolver_.objects(*call.arguments.front().value);
  } else {
    return {theirs};
  }
  return follow(std::move(roots), theirs);
}

/// Takes the path of the callee's object from the caller's objects that its root stands for.
Objects Transfer::follow(Objects roots, const Object& theirs) const {
  const auto last_link = std::find(theirs.path.rbegin(), theirs.path.rend(), Object::kPointee).base();
  if (last_link != theirs.path.begin()) roots.merge(resolver_.targets(roots));
  Objects found;
  for (Object object : of_type(roots, theirs.outer_type)) {
    for (const std::intptr_t step : llvm::make_range(last_link, theirs.path.end())) {
      const bool is_member = step >= 0 && !object.type->isArrayType();
      object = is_member ? object.member(*reinterpret_cast<const clang::FieldDecl*>(step))
                         : object.part(step, object.type->isArrayType()
                                                 ? object.type->getAsArrayTypeUnsafe()->getElementType()
                                                 : theirs.type);
    }
    found.insert(object);
  }
  return found.empty() ? roots : found;
}

/// Whether a call takes over an argument that no attribute marks: a move does, and a copy may not.
bool Transfer::takes(const Call& call, const Argument& argument, const Summary* summary) {
  const clang::Expr& value = *argument.value;
  if (!argument.parameter || !value.isGLValue() || !setting_.types.is_tracked(value.getType())) return false;
  if (!call.copies_or_moves() && !call.assigns()) {
    return !summary && argument.parameter->getType()->isRValueReferenceType() && call.expression->isPRValue();
  }
  if (value.isXValue() || value.IgnoreImplicit()->isPRValue()) return true;
  if (setting_.returned.contains(&value)) return true;
  messages_.copy(value.getSourceRange(), value.getType().getUnqualifiedType());
  return false;
}

void Transfer::call(const Call& call) {
  if (call.copies_or_moves() && setting_.handed_over.contains(call.arguments.front().value)) return;
  const Summary* summary = call.copies_or_moves() || call.assigns() ? nullptr : setting_.summary_of(call);
  const auto operands = llvm::ArrayRef(call.arguments).drop_front(call.assigns() ? 1 : 0);
  for (const Argument& argument : operands) {
    if (!argument.is_consumed) check_use(*argument.value, resolver_.reachable(*argument.value));
  }

  Objects claims;
  for (const Argument& argument : operands) {
    if (!argument.is_consumed && !takes(call, argument, summary)) continue;
    const clang::Expr& value = source_of(*argument.value);
    const Objects objects = resolver_.objects(value);
    check_use(value, objects);
    if (value.isGLValue() || value.getType()->isPointerType()) {
      claims.merge(consume(objects, referent(value.getType()), value.getSourceRange(), {value.getBeginLoc()}));
    } else {
      claims.merge(only(objects, is_claim));
    }
  }
  if (call.assigns()) return overwrite(*call.arguments[0].value, *call.arguments[1].value);
  if (summary) apply_consumption(call, *summary, claims);

  if (!setting_.types.is_unfinished(call.expression->getType())) release(std::exchange(claims, {}));
  apply_claims(call, summary, claims);
  setting_.result_claims[call.expression] = std::move(claims);
}

void Transfer::apply_consumption(const Call& call, const Summary& summary, Objects& claims) {
  for (const auto& [theirs, event] : summary.consumed) {
    const Objects objects = translate(call, theirs);
    check_use(*call.expression, objects);
    claims.merge(consume(objects, theirs.type, call.expression->getSourceRange(),
                         {call.expression->getExprLoc(), event.is_certain}));
  }
}

void Transfer::apply_claims(const Call& call, const Summary* summary, Objects& claims) {
  const clang::SourceLocation where = call.expression->getExprLoc();
  const auto hold = [&](const Object& storage, bool is_certain) {
    state_.claimed[storage] = {where, is_certain};
    claims.insert(storage.as(Object::Kind::Claimed));
  };
  bool is_declared = false;
  for (const Argument& argument : call.arguments) {
    if (!argument.parameter || !attributes::has(*argument.parameter, Mark::Claims)) continue;
    is_declared = true;
    for (const Object& storage : of_type(resolver_.objects(*argument.value), referent(argument.value->getType()))) {
      claim(storage, where);
      hold(storage, true);
    }
  }
  if (!summary || is_declared) return;
  for (const Object& theirs : summary->claims) {
    for (const Object& storage : of_type(translate(call, theirs), theirs.type)) {
      claim(storage, where);
      const auto kept = summary->claimed.find(theirs);
      if (kept != summary->claimed.end()) hold(storage, kept->second.is_certain);
    }
  }
}

void Transfer::step(const clang::Stmt& statement) {
  if (const auto* declarations = dyn_cast<clang::DeclStmt>(&statement)) {
    for (const clang::Decl* declaration : declarations->decls()) {
      if (const auto* variable = dyn_cast<clang::VarDecl>(declaration)) declare(*variable);
    }
  } else if (const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(&statement)) {
    create(Object::of(*temporary), temporary->getSubExpr(), temporary->getBeginLoc());
  } else if (const auto* lambda = dyn_cast<clang::LambdaExpr>(&statement)) {
    for (const clang::LambdaCapture& capture : lambda->captures()) {
      if (lambda->isInitCapture(&capture)) declare(*llvm::cast<clang::VarDecl>(capture.getCapturedVar()));
    }
  } else if (const auto* cast = dyn_cast<clang::CastExpr>(&statement)) {
    const clang::Expr& operand = *cast->getSubExpr();
    if (cast->getCastKind() == clang::CK_LValueToRValue) check_use(operand, resolver_.objects(operand));
  } else if (const auto* binary = dyn_cast<clang::BinaryOperator>(&statement)) {
    if (binary->getOpcode() == clang::BO_Assign) overwrite(*binary->getLHS(), *binary->getRHS());
    if (binary->isCompoundAssignmentOp()) check_use(*binary->getLHS(), resolver_.objects(*binary->getLHS()));
  } else if (const auto* unary = dyn_cast<clang::UnaryOperator>(&statement)) {
    if (unary->isIncrementDecrementOp()) check_use(*unary->getSubExpr(), resolver_.objects(*unary->getSubExpr()));
  } else if (const auto* expression = dyn_cast<clang::Expr>(&statement)) {
    if (const std::optional<Call> made = Call::from(*expression)) call(*made);
  }
}

}  // namespace oxide::rules::typestate
