// What the library's classes mean to the compiler. Each says so with `[[clang::annotate("oxide::ROLE")]]`.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

namespace clang {
class QualType;
}  // namespace clang

namespace oxide::attributes {

enum class Role { None, Slice, DisjointSlice, View, Tma, Shared, Constant, Witness, Atomic };

Role role_of(clang::QualType type);

/// Whether `test` accepts the type, or an element, member or base of it, at any depth.
bool any_part(clang::QualType type, llvm::function_ref<bool(clang::QualType)> test);

/// Whether any part of the type has the role.
bool holds(clang::QualType type, Role role);

/// Whether a kernel argument of this role stands for device memory.
inline bool is_region(Role role) {
  return role == Role::Slice || role == Role::DisjointSlice || role == Role::View || role == Role::Tma;
}

/// The first template argument of a class that has a role.
clang::QualType element_type(clang::QualType type);

}  // namespace oxide::attributes
