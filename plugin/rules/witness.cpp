// The prover gives witnesses no trust. This rule keeps their meaning, and names a misuse more plainly than a race
// would.
#include <clang/AST/ExprCXX.h>

#include "attributes/roles.hpp"
#include "rules/rules.hpp"

namespace oxide::rules {
namespace {

bool holds_witness(clang::QualType type) { return attributes::holds(type, attributes::Role::Witness); }

/// The type of the object that a cast's operand or result stands for.
clang::QualType object_type(const clang::Expr& value) {
  return value.getType()->isPointerType() ? value.getType()->getPointeeType() : value.getType();
}

bool is_forgery(const clang::Stmt& statement) {
  const auto* cast = llvm::dyn_cast<clang::BuiltinBitCastExpr>(&statement);
  return cast && holds_witness(object_type(*cast));
}

std::optional<std::string> misuse_by(const clang::CastExpr& cast) {
  const clang::QualType from = object_type(*cast.getSubExpr());
  const clang::QualType to = object_type(cast);
  switch (cast.getCastKind()) {
    case clang::CK_BitCast:
    case clang::CK_LValueBitCast:
    case clang::CK_IntegralToPointer:
      if (holds_witness(to)) return "this cast forges a witness";
      if (holds_witness(from) && !to.isConstQualified()) return "this cast lets a witness be altered";
      return std::nullopt;
    case clang::CK_NoOp:
      if (llvm::isa<clang::ExplicitCastExpr>(cast) && (cast.isGLValue() || cast.getType()->isPointerType()) &&
          from.isConstQualified() && !to.isConstQualified() && holds_witness(to)) {
        return "this cast lets a witness be altered";
      }
      return std::nullopt;
    default:
      return std::nullopt;
  }
}

void check_casts(const Unit& unit, const Reached& reached, const Kernel& kernel, Diagnostics& found) {
  walk(*reached.code, [&](const clang::Stmt& statement, bool is_unsafe) {
    const auto* cast = llvm::dyn_cast<clang::CastExpr>(&statement);
    if (!cast || is_unsafe) return;
    const bool is_users = unit.origins.is_user(cast->getExprLoc());
    std::optional<std::string> misuse = is_users ? misuse_by(*cast) : std::nullopt;
    // `std::bit_cast` and shuffles make the cast on the user's behalf.
    if (is_forgery(*cast)) misuse = "this forges a witness from bits";
    if (!misuse) return;
    found.push_back({Id::Witness, kernel.function, is_users ? cast->getExprLoc() : reached.site,
                     *misuse + "; only the functions of 'oxide::thread' make one"});
  });
}

/// Whether threads other than its maker could read a witness from a variable of this type.
bool shares_witness(clang::QualType type) {
  return attributes::any_part(type, [](clang::QualType part) {
    return attributes::is_region(attributes::role_of(part)) && holds_witness(attributes::element_type(part));
  });
}

void check_declaration(const clang::ValueDecl& declaration, Diagnostics& found) {
  const clang::QualType type = declaration.getType();
  const auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration);
  const auto* field = llvm::dyn_cast<clang::FieldDecl>(&declaration);
  if (variable && (shares_witness(type) || (variable->hasGlobalStorage() && holds_witness(type)))) {
    found.push_back({Id::Witness, variable, variable->getLocation(),
                     quoted(*variable) + " would share a witness between threads; each must use its own"});
  } else if (field && field->getParent()->isUnion() && holds_witness(type)) {
    found.push_back({Id::Witness, field, field->getLocation(), "a witness in a union could be forged or altered"});
  }
}

}  // namespace

void check_witnesses(const Unit& unit, Diagnostics& found) {
  for (const Kernel& kernel : unit.kernels) {
    for (const Reached& reached : kernel.reach) {
      if (!kernel.is_plain && !reached.is_trusted) check_casts(unit, reached, kernel, found);
    }
  }
  for (const clang::Decl* declaration : unit.declarations) {
    const auto* value = llvm::dyn_cast<clang::ValueDecl>(declaration);
    if (value && !value->isTemplated()) check_declaration(*value, found);
  }
}

}  // namespace oxide::rules
