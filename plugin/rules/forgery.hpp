// Casts that make or alter an object whose type is a promise.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "rules/unit.hpp"

namespace oxide::rules {

struct ProtectedKind {
  Id id;
  llvm::function_ref<bool(clang::QualType)> includes;
  /// As in "a witness".
  std::string noun;
  /// How to get one instead.
  std::string advice;
};

/// Looks at all that oxide kernels run outside `unsafe`.
void check_forgery(const Unit& unit, const ProtectedKind& kind, Diagnostics& found);

}  // namespace oxide::rules
