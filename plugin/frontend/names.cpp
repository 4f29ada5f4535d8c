#include "frontend/names.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Decl.h>
#include <llvm/Support/Regex.h>

namespace oxide::frontend {
namespace {

clang::PrintingPolicy policy_of(const clang::ASTContext& context) {
  clang::PrintingPolicy policy(context.getLangOpts());
  policy.SuppressUnwrittenScope = true;
  policy.SuppressInlineNamespace = llvm::to_underlying(clang::PrintingPolicy::SuppressInlineNamespaceMode::All);
  policy.AnonymousTagLocations = false;
  policy.PrintAsCanonical = true;
  return policy;
}

/// Only Clang knows the 16-bit floats by their built-in names.
std::string with_portable_floats(std::string text) {
  for (const auto& [built_in, portable] : {std::pair{"_Float16", "f16"}, std::pair{"__bf16", "bf16"}}) {
    const llvm::Regex word(std::string("(^|[ <])") + built_in + "($|[][ ,>])");
    while (word.match(text)) text = word.sub(std::string("\\1oxide::") + portable + "\\2", text);
  }
  return text;
}

}  // namespace

std::string entity_name(const clang::NamedDecl& declaration) {
  std::string name;
  llvm::raw_string_ostream out(name);
  declaration.getNameForDiagnostic(out, policy_of(declaration.getASTContext()), true);
  return name;
}

std::string type_name(clang::QualType type, const clang::ASTContext& context) {
  return with_portable_floats(type.getCanonicalType().getUnqualifiedType().getAsString(policy_of(context)));
}

std::string documentation(const clang::NamedDecl& declaration) {
  const clang::ASTContext& context = declaration.getASTContext();
  const clang::RawComment* comment = context.getRawCommentForAnyRedecl(&declaration);
  if (!comment) return "";
  return llvm::StringRef(comment->getFormattedText(context.getSourceManager(), context.getDiagnostics())).trim().str();
}

}  // namespace oxide::frontend
