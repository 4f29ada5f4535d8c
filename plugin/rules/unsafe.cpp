#include <clang/AST/Attr.h>
#include <clang/Basic/Builtins.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallPtrSet.h>

#include "attributes/marks.hpp"
#include "rules/rules.hpp"

namespace oxide::rules {
namespace {

using attributes::Mark;

/// Its types and operators turn up in safe code, as what public functions return.
bool is_library_interior(const clang::FunctionDecl& function) {
  return is_in_oxide(function, "primitive") ||
         (is_in_oxide(function, "detail") && !function.isCXXInstanceMember() && !function.isOverloadedOperator());
}

bool is_unchecked(const clang::ValueDecl& target) {
  const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&target);
  if (!function) return false;
  switch (function->getBuiltinID()) {
    case clang::Builtin::BI__builtin_assume:
    case clang::Builtin::BI__builtin_assume_aligned:
    case clang::Builtin::BI__builtin_assume_dereferenceable:
    case clang::Builtin::BI__builtin_assume_separate_storage:
    case clang::Builtin::BI__builtin_unreachable:
      return true;
    default:
      return attributes::has(*function, Mark::NeedsUnsafe) || is_library_interior(*function);
  }
}

Diagnostic needs_unsafe(const clang::Decl& owner, clang::SourceLocation where, const std::string& operation) {
  return {Id::Unsafe, &owner, where,
          operation + " is unchecked, so it must stand in an [[oxide::unsafe(\"reason\")]] region"};
}

void check_code(const Unit& unit, const clang::ValueDecl& code, Diagnostics& found) {
  const auto report = [&](clang::SourceLocation where, const std::string& operation) {
    if (unit.origins.is_user(where)) found.push_back(needs_unsafe(code, where, operation));
  };
  for (const Use& use : unit.graph.uses(code)) {
    if (use.is_unsafe) continue;
    if (is_unchecked(*use.target)) {
      report(use.where, quoted(*use.target));
    } else if (use.target->hasAttr<clang::AsmLabelAttr>() && unit.origins.is_user(use.target->getLocation())) {
      report(use.where, quoted(*use.target) + ", which has an assembler name,");
    }
  }
  walk(code, [&](const clang::Stmt& statement, bool is_unsafe) {
    if (is_unsafe) return;
    if (const auto* assembly = llvm::dyn_cast<clang::AsmStmt>(&statement)) {
      report(assembly->getAsmLoc(), "inline assembly");
    } else if (const auto* attributed = llvm::dyn_cast<clang::AttributedStmt>(&statement)) {
      const auto* assumption = clang::getSpecificAttr<const clang::CXXAssumeAttr>(attributed->getAttrs());
      if (assumption && !attributes::find(statement, Mark::Unsafe)) report(assumption->getLocation(), "'assume'");
    }
  });
}

/// The code that oxide kernels run outside `unsafe`, and the device functions that no kernel here calls at all.
llvm::SetVector<const clang::ValueDecl*> untrusted_code(const Unit& unit) {
  llvm::SetVector<const clang::ValueDecl*> untrusted;
  llvm::SmallPtrSet<const clang::ValueDecl*, 32> called;
  for (const Kernel& kernel : unit.kernels) {
    for (const Reached& reached : kernel.reach) {
      called.insert(reached.code);
      if (!kernel.is_plain && !reached.is_trusted) untrusted.insert(reached.code);
    }
  }
  for (const clang::FunctionDecl* function : unit.functions) {
    if (attributes::has(*function, Mark::Device) && !called.contains(function)) untrusted.insert(function);
  }
  return untrusted;
}

}  // namespace

void check_unsafe(const Unit& unit, Diagnostics& found) {
  for (const clang::ValueDecl* code : untrusted_code(unit)) {
    // A function that itself needs `unsafe` passes the duty on to its callers.
    if (!attributes::has(*code, Mark::NeedsUnsafe)) check_code(unit, *code, found);
  }
  for (const clang::Decl* declaration : unit.declarations) {
    const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
    if (function && is_in_oxide(*function, "primitive") && !attributes::has(*function, Mark::Unsafe)) {
      found.push_back(needs_unsafe(*function, function->getLocation(), "a declaration in 'oxide::primitive'"));
    }
  }
}

}  // namespace oxide::rules
