// The prover gives witnesses no trust. This rule keeps their meaning, and names a misuse more plainly than a race
// would.
#include <clang/AST/Decl.h>

#include "attributes/roles.hpp"
#include "rules/forgery.hpp"
#include "rules/rules.hpp"

namespace oxide::rules {
namespace {

bool holds_witness(clang::QualType type) { return attributes::holds(type, attributes::Role::Witness); }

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
  check_forgery(unit, {Id::Witness, holds_witness, "a witness", "only the functions of 'oxide::thread' make one"},
                found);
  for (const clang::Decl* declaration : unit.declarations) {
    const auto* value = llvm::dyn_cast<clang::ValueDecl>(declaration);
    if (value && !value->isTemplated()) check_declaration(*value, found);
  }
}

}  // namespace oxide::rules
