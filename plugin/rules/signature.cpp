#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/FormatVariadic.h>

#include "attributes/marks.hpp"
#include "attributes/roles.hpp"
#include "rules/rules.hpp"

namespace oxide::rules {
namespace {

using attributes::Role;

struct Flaw {
  /// Completes "is" or "holds".
  std::string what;
  /// The member or capture at fault, if it is not the whole argument.
  const clang::FieldDecl* member = nullptr;
  Id id = Id::Signature;
};

bool is_long_double(clang::QualType type) { return type->isSpecificBuiltinType(clang::BuiltinType::LongDouble); }

bool is_region(clang::QualType type) { return attributes::is_region(attributes::role_of(type)); }

std::optional<Flaw> flaw_of(clang::QualType type);

std::optional<Flaw> flaw_of_record(const clang::CXXRecordDecl& record) {
  for (const clang::CXXBaseSpecifier& base : record.bases()) {
    if (auto flaw = flaw_of(base.getType())) return flaw;
  }
  for (const clang::FieldDecl* field : record.fields()) {
    std::optional<Flaw> flaw = flaw_of(field->getType());
    if (!flaw && record.isUnion() && attributes::any_part(field->getType(), is_region)) {
      flaw = Flaw{"a slice in a union, which the launcher cannot check"};
    }
    if (!flaw) continue;
    if (!flaw->member) flaw->member = field;
    return flaw;
  }
  return std::nullopt;
}

std::optional<Flaw> flaw_of(clang::QualType type) {
  type = clang::QualType(type->getBaseElementTypeUnsafe(), 0);
  const Role role = attributes::role_of(type);
  if (is_long_double(type) ||
      (is_region(type) && attributes::any_part(attributes::element_type(type), is_long_double))) {
    return Flaw{"made of 'long double', which the host and the device lay out differently; use 'double'"};
  }
  if (is_region(type)) {
    if (!attributes::element_type(type)->isIncompleteType()) return std::nullopt;
    return Flaw{"a slice of an incomplete type"};
  }
  if (role == Role::Witness) return Flaw{"a witness, which only its own thread can make", nullptr, Id::Witness};
  if (role == Role::Shared) return Flaw{"shared memory; declare it 'static' inside the kernel"};
  if (role == Role::Atomic) return Flaw{"an atomic, of which each thread would get a copy; take a Slice of atomics"};
  if (type->isReferenceType()) return Flaw{"a reference; take the value, or a Slice"};
  if (type->isFunctionPointerType() || type->isMemberPointerType()) {
    return Flaw{"a pointer to a function or a member; pass a lambda or a template argument"};
  }
  if (type->isPointerType()) return Flaw{"a raw pointer, which has no length; take a Slice or a DisjointSlice"};
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record && record->hasDefinition() ? flaw_of_record(*record) : std::nullopt;
}

class SignatureChecker {
 public:
  SignatureChecker(const Unit& unit, const clang::FunctionDecl& kernel, Diagnostics& found)
      : unit_(unit), kernel_(kernel), found_(found) {}

  void check() {
    const clang::QualType result = kernel_.getReturnType();
    if (kernel_.isCXXInstanceMember()) fail("cannot be a non-static member; make it static, or a free function");
    if (kernel_.isVariadic()) fail("cannot take '...'; use a template parameter pack");
    if (kernel_.isConstexpr()) fail("cannot be 'constexpr'");
    if (!result->isVoidType() && !result->isDependentType() && !result->isUndeducedType()) {
      fail("must return 'void', not " + quoted(result) + "; write results to a slice");
    }
    std::uint64_t bytes = 0;
    for (const clang::ParmVarDecl* parameter : kernel_.parameters()) {
      const clang::QualType type = parameter->getType();
      if (type->isDependentType() || type->isIncompleteType()) continue;
      check_parameter(*parameter);
      const clang::TypeInfoChars layout = unit_.context.getTypeInfoInChars(type);
      bytes = llvm::alignTo(bytes, layout.Align.getQuantity()) + layout.Width.getQuantity();
    }
    if (bytes > kMaxArgumentBytes) {
      fail(llvm::formatv("takes {0} bytes of arguments, and the limit is {1}; pass large data in a Slice", bytes,
                         kMaxArgumentBytes));
    }
  }

 private:
  void fail(const std::string& fault) {
    found_.push_back({Id::Signature, &kernel_, kernel_.getLocation(), "kernel " + quoted(kernel_) + " " + fault});
  }

  void check_parameter(const clang::ParmVarDecl& parameter) {
    std::optional<Flaw> flaw = flaw_of(parameter.getType());
    if (!flaw && !parameter.getType().isTriviallyCopyableType(unit_.context)) {
      flaw = Flaw{"of type " + quoted(parameter.getType()) + ", which is not trivially copyable"};
    }
    if (!flaw) return;
    const std::string name =
        parameter.getName().empty() ? std::to_string(parameter.getFunctionScopeIndex() + 1) : quoted(parameter);
    Diagnostic diagnostic{flaw->id, &kernel_, parameter.getLocation(),
                          llvm::formatv("parameter {0} of kernel {1} {2} {3}", name, quoted(kernel_),
                                        flaw->member ? "holds" : "is", flaw->what)};
    if (flaw->member && unit_.origins.is_visible(flaw->member->getLocation())) {
      const bool is_capture = flaw->member->getParent()->isLambda();
      diagnostic.notes.push_back({flaw->member->getLocation(), is_capture ? "captured here" : "in this member"});
    }
    found_.push_back(std::move(diagnostic));
  }

  const Unit& unit_;
  const clang::FunctionDecl& kernel_;
  Diagnostics& found_;
};

}  // namespace

void check_signatures(const Unit& unit, Diagnostics& found) {
  llvm::SetVector<const clang::FunctionDecl*> kernels;
  for (const clang::Decl* declaration : unit.declarations) {
    const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
    if (!function || !attributes::has(*function, attributes::Mark::Kernel)) continue;
    kernels.insert(function->getDefinition() ? function->getDefinition() : function);
  }
  for (const Kernel& kernel : unit.kernels) {
    if (!kernel.is_plain) kernels.insert(kernel.function);
  }
  for (const clang::FunctionDecl* kernel : kernels) SignatureChecker(unit, *kernel, found).check();
}

}  // namespace oxide::rules
