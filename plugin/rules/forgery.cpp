#include "rules/forgery.hpp"

#include <clang/AST/ExprCXX.h>

namespace oxide::rules {
namespace {

/// The type of the object that a cast's operand or result stands for.
clang::QualType object_type(const clang::Expr& value) {
  return value.getType()->isPointerType() ? value.getType()->getPointeeType() : value.getType();
}

std::optional<std::string> misuse_by(const clang::CastExpr& cast, const ProtectedKind& kind) {
  const clang::QualType from = object_type(*cast.getSubExpr());
  const clang::QualType to = object_type(cast);
  const clang::CastKind how = cast.getCastKind();
  if (how != clang::CK_BitCast && how != clang::CK_LValueBitCast && how != clang::CK_IntegralToPointer)
    return std::nullopt;
  if (kind.includes(to)) return "this cast forges " + kind.noun;
  if (kind.includes(from) && !to.isConstQualified()) return "this cast lets " + kind.noun + " be altered";
  return std::nullopt;
}

void check_casts(const Unit& unit, const ProtectedKind& kind, const Kernel& kernel, const Reached& reached,
                 Diagnostics& found) {
  walk(*reached.code, [&](const clang::Stmt& statement, bool is_unsafe) {
    const auto* cast = llvm::dyn_cast<clang::CastExpr>(&statement);
    if (!cast || is_unsafe) return;
    std::optional<std::string> misuse = misuse_by(*cast, kind);
    if (misuse && !unit.origins.is_user(cast->getExprLoc())) return;
    // `std::bit_cast` and shuffles make the cast on the user's behalf.
    if (llvm::isa<clang::BuiltinBitCastExpr>(cast) && kind.includes(object_type(*cast))) {
      misuse = "this forges " + kind.noun + " from bits";
    }
    if (!misuse) return;
    found.push_back({kind.id, kernel.function,
                     unit.origins.is_user(cast->getExprLoc()) ? cast->getExprLoc() : reached.site,
                     *misuse + "; " + kind.advice});
  });
}

}  // namespace

void check_forgery(const Unit& unit, const ProtectedKind& kind, Diagnostics& found) {
  for (const Kernel& kernel : unit.kernels) {
    for (const Reached& reached : kernel.reach) {
      if (!kernel.is_plain && !reached.is_trusted) check_casts(unit, kind, kernel, reached, found);
    }
  }
}

}  // namespace oxide::rules
