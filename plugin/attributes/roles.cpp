#include "attributes/roles.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/StringSwitch.h>

namespace oxide::attributes {

Role role_of(clang::QualType type) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const auto* specialization = llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(record);
  if (specialization) record = specialization->getSpecializedTemplate()->getTemplatedDecl();
  if (record) record = record->getDefinition();
  const auto* annotation = record ? record->getAttr<clang::AnnotateAttr>() : nullptr;
  if (!annotation) return Role::None;
  return llvm::StringSwitch<Role>(annotation->getAnnotation())
      .Case("oxide::slice", Role::Slice)
      .Case("oxide::disjoint_slice", Role::DisjointSlice)
      .Case("oxide::view", Role::View)
      .Case("oxide::tma", Role::Tma)
      .Case("oxide::shared", Role::Shared)
      .Case("oxide::constant", Role::Constant)
      .Case("oxide::witness", Role::Witness)
      .Case("oxide::atomic", Role::Atomic)
      .Default(Role::None);
}

bool any_part(clang::QualType type, llvm::function_ref<bool(clang::QualType)> test) {
  llvm::SmallVector<clang::QualType> pending{type};
  llvm::SmallPtrSet<const clang::CXXRecordDecl*, 8> seen;
  while (!pending.empty()) {
    const clang::QualType part(pending.pop_back_val()->getBaseElementTypeUnsafe(), 0);
    if (test(part)) return true;
    const clang::CXXRecordDecl* record = part->getAsCXXRecordDecl();
    if (!record || !record->hasDefinition() || !seen.insert(record).second) continue;
    for (const clang::CXXBaseSpecifier& base : record->bases()) pending.push_back(base.getType());
    for (const clang::FieldDecl* field : record->fields()) pending.push_back(field->getType());
  }
  return false;
}

bool holds(clang::QualType type, Role role) {
  return any_part(type, [role](clang::QualType part) { return role_of(part) == role; });
}

clang::QualType element_type(clang::QualType type) {
  const auto* record = llvm::cast<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  return record->getTemplateArgs()[0].getAsType();
}

}  // namespace oxide::attributes
