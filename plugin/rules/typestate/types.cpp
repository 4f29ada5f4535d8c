#include "rules/typestate/types.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>

#include "attributes/evaluation.hpp"
#include "attributes/marks.hpp"
#include "attributes/roles.hpp"
#include "rules/unit.hpp"

namespace oxide::rules::typestate {
namespace {

using attributes::Mark;

/// A longer array is one obligation.
constexpr std::uint64_t kMaxTrackedElements = 64;

const clang::CXXRecordDecl* consumed_class(const clang::ParmVarDecl& parameter) {
  const clang::CXXRecordDecl* record = referent(parameter.getType())->getAsCXXRecordDecl();
  return record && attributes::has(parameter, Mark::Consumes) ? record->getDefinition() : nullptr;
}

}  // namespace

clang::QualType referent(clang::QualType type) {
  return type->isPointerType() || type->isReferenceType() ? type->getPointeeType() : type;
}

Types::Types(const Unit& unit) : unit_(unit) {
  for (const clang::Decl* declaration : unit.declarations) {
    const auto* parameter = llvm::dyn_cast<clang::ParmVarDecl>(declaration);
    const auto* function = parameter ? llvm::dyn_cast<clang::FunctionDecl>(parameter->getDeclContext()) : nullptr;
    // A template that consumes whatever it is given says nothing about the type.
    if (!function || function->getPrimaryTemplate()) continue;
    const clang::CXXRecordDecl* record = consumed_class(*parameter);
    if (record && unit.origins.is_visible(record->getLocation())) consumed_by_functions_.insert(record);
  }
}

Types::Facts Types::facts(clang::QualType type) const {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition()) return {};
  record = record->getDefinition();
  if (const auto known = facts_.find(record); known != facts_.end()) return known->second;
  Facts found{attributes::has(*record, Mark::MustConsume), consumed_by_functions_.contains(record)};
  for (const clang::Decl* member : record->decls()) {
    const clang::FunctionDecl* method = member->getAsFunction();
    if (!method) continue;
    found.has_consuming_method |=
        attributes::has(*method, Mark::Consumes) && attributes::meets_constraints(unit_.sema, *method);
    for (const clang::ParmVarDecl* parameter : method->parameters()) {
      found.is_consumed_as_argument |= consumed_class(*parameter) == record;
    }
  }
  for (const clang::CXXBaseSpecifier& base : record->bases()) found.must_consume |= facts(base.getType()).must_consume;
  return facts_[record] = found;
}

bool Types::is_tracked(clang::QualType type) const {
  return is_unfinished(type) ||
         attributes::any_part(type, [&](clang::QualType part) { return facts(part).is_consumed_as_argument; });
}

bool Types::is_unfinished(clang::QualType type) const {
  return attributes::any_part(type, [&](clang::QualType part) {
    const Facts known = facts(part);
    return known.must_consume || known.has_consuming_method;
  });
}

Objects Types::obligations(const Object& object, bool parts_only) const {
  if (!attributes::any_part(object.type, [&](clang::QualType part) { return facts(part).must_consume; })) return {};
  if (!parts_only && facts(object.type).must_consume) return {object};
  Objects parts;
  if (const clang::ConstantArrayType* array = unit_.context.getAsConstantArrayType(object.type)) {
    if (array->getZExtSize() > kMaxTrackedElements) return {object};
    for (std::intptr_t index = 0; index < array->getSExtSize(); ++index) {
      parts.merge(obligations(object.part(index, array->getElementType())));
    }
  }
  const clang::CXXRecordDecl* record = object.type->getAsCXXRecordDecl();
  if (!record || record->isLambda()) return parts;
  // The members of `optional` and its kin cannot be named, so all that they hold is one obligation.
  const bool is_opaque = record->isUnion() || (!unit_.origins.is_visible(record->getLocation()) &&
                                               (record->hasPrivateFields() || record->field_empty()));
  if (is_opaque) return {object.part(Object::kContents, object.type)};
  for (const clang::CXXBaseSpecifier& base : record->bases()) {
    Object inherited = object;
    inherited.type = base.getType();
    parts.merge(obligations(inherited, true));
  }
  for (const clang::FieldDecl* field : record->fields()) parts.merge(obligations(object.member(*field)));
  return parts;
}

}  // namespace oxide::rules::typestate
