// Teaches Clang's parser the attributes. They are only recorded here; rules/attribute.cpp says what is wrong with them.
#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/ParsedAttr.h>
#include <clang/Sema/Sema.h>

#include <deque>
#include <string>
#include <vector>

#include "attributes/marks.hpp"
#include "attributes/placement.hpp"

namespace oxide::attributes {
namespace {

/// Clang passes a first argument that is a bare name as an identifier.
clang::Expr* argument_at(clang::Sema& sema, const clang::ParsedAttr& attribute, unsigned index) {
  if (attribute.isArgExpr(index)) return attribute.getArgAsExpr(index);
  const clang::IdentifierLoc& name = *attribute.getArgAsIdent(index);
  clang::LookupResult found(sema, name.getIdentifierInfo(), name.getLoc(), clang::Sema::LookupOrdinaryName);
  sema.LookupName(found, sema.getCurScope());
  if (auto* value = found.getAsSingle<clang::ValueDecl>()) {
    value->setReferenced();
    const bool is_object = llvm::isa<clang::VarDecl>(value);
    return clang::DeclRefExpr::Create(sema.getASTContext(), {}, {}, value, false, name.getLoc(),
                                      value->getType().getNonReferenceType(),
                                      is_object ? clang::VK_LValue : clang::VK_PRValue);
  }
  return clang::RecoveryExpr::Create(sema.getASTContext(), sema.getASTContext().IntTy, name.getLoc(), name.getLoc(),
                                     {});
}

Written* record(clang::Sema& sema, const clang::ParsedAttr& attribute) {
  llvm::SmallVector<clang::Expr*> arguments;
  for (unsigned index = 0; index < attribute.getNumArgs(); ++index) {
    if (clang::Expr* argument = argument_at(sema, attribute, index)) arguments.push_back(argument);
  }
  return Written::CreateImplicit(sema.getASTContext(), attribute.getNormalizedFullName(), arguments.data(),
                                 arguments.size(), attribute.getRange());
}

/// A header may declare device methods for the structs that it shares with host code.
void refuse_outside_cuda(clang::Sema& sema, const clang::ParsedAttr& attribute, Mark mark) {
  if (mark == Mark::Device && !sema.getSourceManager().isInMainFile(attribute.getLoc())) return;
  sema.Diag(attribute.getLoc(),
            sema.getDiagnostics().getCustomDiagID(clang::DiagnosticsEngine::Fatal,
                                                  "this file is not being compiled as CUDA, which '%0' needs; name it "
                                                  "*.cu, or pass '-x cuda' [oxide-attribute]"))
      << llvm::StringRef(info(mark).name);
}

void make_device_code(clang::FunctionDecl& function, Mark mark) {
  clang::ASTContext& context = function.getASTContext();
  place_neighbours(function);
  // Clang cannot generate a kernel for a method. The signature rule reports it.
  if (mark == Mark::Kernel && !function.isCXXInstanceMember()) {
    function.addAttr(clang::CUDAGlobalAttr::Create(context));
  } else if (!function.isConstexpr()) {
    function.addAttr(clang::CUDADeviceAttr::Create(context));
  }
}

class OxideAttributes : public clang::ParsedAttrInfo {
 public:
  OxideAttributes() {
    // Clang skips the arguments of an attribute unless it also knows the name without its scope.
    for (const MarkInfo& mark : all_marks()) {
      for (const std::string_view name : {mark.name, mark.unscoped_name()}) {
        spellings_.push_back({clang::ParsedAttr::AS_CXX11, names_.emplace_back(name).c_str()});
      }
    }
    Spellings = spellings_;
    OptArgs = kAnyNumber;
  }

  AttrHandling handleDeclAttribute(clang::Sema& sema, clang::Decl* declaration,
                                   const clang::ParsedAttr& attribute) const override {
    Written* written = record(sema, attribute);
    declaration->addAttr(written);
    const Mark mark = recognize(*written)->mark;
    if (mark != Mark::Kernel && mark != Mark::Device) return AttributeApplied;
    if (!sema.getLangOpts().CUDA) {
      refuse_outside_cuda(sema, attribute, mark);
    } else if (auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration)) {
      make_device_code(*function, mark);
    } else {
      declaration->setReferenced();
    }
    return AttributeApplied;
  }

  AttrHandling handleStmtAttribute(clang::Sema& sema, clang::Stmt* /*statement*/, const clang::ParsedAttr& attribute,
                                   clang::Attr*& result) const override {
    result = record(sema, attribute);
    return AttributeApplied;
  }

 private:
  static constexpr unsigned kAnyNumber = 15;
  std::deque<std::string> names_;
  std::vector<Spelling> spellings_;
};

const clang::ParsedAttrInfoRegistry::Add<OxideAttributes> kRegistration("oxide", "the [[oxide::...]] attributes");

}  // namespace
}  // namespace oxide::attributes
