#include "attributes/marks.hpp"

#include <clang/AST/Attr.h>

#include <array>

namespace oxide::attributes {
namespace {

constexpr unsigned kHelper = kFreeFunction | kMethod;

constexpr auto kMarks = std::to_array<MarkInfo>({
    {Mark::Kernel, "oxide::kernel", kKernelFunction | kConstant, "a function, or a constexpr variable that names one"},
    {Mark::Device, "oxide::device", kHelper, "a function that is not a kernel"},
    {Mark::LaunchBounds, "oxide::launch_bounds", kKernelFunction, "a kernel", Arguments::Integers, 2},
    {Mark::ClusterLaunch, "oxide::cluster_launch", kKernelFunction, "a kernel", Arguments::Integers, 3},
    {Mark::Block, "oxide::block", kKernelFunction, "a kernel", Arguments::Integers, 3},
    {Mark::Cooperative, "oxide::cooperative", kKernelFunction, "a kernel"},
    {Mark::Convergent, "oxide::convergent", kHelper, "a device function"},
    {Mark::Pure, "oxide::pure", kHelper, "a device function"},
    {Mark::Readonly, "oxide::readonly", kHelper, "a device function"},
    {Mark::Unsafe, "oxide::unsafe", kKernelFunction | kHelper | kLocal | kStatement,
     "a statement, a local declaration or a function", Arguments::Text, 1},
    {Mark::Consumes, "oxide::consumes", kMethod | kParameter, "a non-static method or a parameter"},
    {Mark::MustConsume, "oxide::must_consume", kClass, "a class"},
    {Mark::Target, "oxide::target", kHelper | kClass, "a device function or a class", Arguments::Text, 1},
    {Mark::NeedsUnsafe, "oxide::needs_unsafe", kHelper, "a device function"},
    {Mark::Claims, "oxide::claims", kParameter, "a parameter"},
});

template <class Attributes>
const Written* find_among(const Attributes& attributes, Mark mark) {
  for (const clang::Attr* attribute : attributes) {
    const auto* written = llvm::dyn_cast<Written>(attribute);
    if (written && written->getAnnotation() == llvm::StringRef(info(mark).name)) return written;
  }
  return nullptr;
}

const Written* find_on_parameter(const clang::ParmVarDecl& parameter, Mark mark) {
  const auto* function = llvm::dyn_cast<clang::FunctionDecl>(parameter.getDeclContext());
  if (!function) return nullptr;
  const unsigned index = parameter.getFunctionScopeIndex();
  for (const clang::FunctionDecl* other : function->redecls()) {
    if (index >= other->getNumParams()) continue;
    if (const Written* found = find_among(other->getParamDecl(index)->attrs(), mark)) return found;
  }
  return nullptr;
}

/// The declaration in a template that `declaration` was made from. Its other declarations are not instantiated.
const clang::Decl* pattern_of(const clang::Decl& declaration) {
  if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration)) {
    return function->getTemplateInstantiationPattern();
  }
  const auto* record = llvm::dyn_cast<clang::CXXRecordDecl>(&declaration);
  return record ? record->getTemplateInstantiationPattern() : nullptr;
}

}  // namespace

std::span<const MarkInfo> all_marks() { return kMarks; }

const MarkInfo& info(Mark mark) { return kMarks[static_cast<std::size_t>(mark)]; }

const MarkInfo* recognize(const clang::Attr& attribute) {
  const auto* written = llvm::dyn_cast<Written>(&attribute);
  if (!written) return nullptr;
  const std::string_view name = written->getAnnotation();
  for (const MarkInfo& mark : kMarks) {
    if (name == mark.name || name == mark.unscoped_name()) return &mark;
  }
  return nullptr;
}

const Written* find(const clang::Decl& declaration, Mark mark) {
  if (const auto* parameter = llvm::dyn_cast<clang::ParmVarDecl>(&declaration)) {
    return find_on_parameter(*parameter, mark);
  }
  for (const clang::Decl* entity : {&declaration, pattern_of(declaration)}) {
    if (!entity) continue;
    for (const clang::Decl* other : entity->redecls()) {
      if (const Written* found = find_among(other->attrs(), mark)) return found;
    }
  }
  return nullptr;
}

const Written* find(const clang::Stmt& statement, Mark mark) {
  const auto* attributed = llvm::dyn_cast<clang::AttributedStmt>(&statement);
  return attributed ? find_among(attributed->getAttrs(), mark) : nullptr;
}

std::optional<std::string_view> text_argument(const Written& attribute) {
  if (attribute.args_size() != 1) return std::nullopt;
  const clang::Expr* argument = (*attribute.args_begin())->IgnoreParenImpCasts();
  if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(argument)) {
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(name->getDecl());
    if (variable && variable->isConstexpr() && variable->getInit())
      argument = variable->getInit()->IgnoreParenImpCasts();
  }
  const auto* literal = llvm::dyn_cast<clang::StringLiteral>(argument);
  if (!literal || literal->getCharByteWidth() != 1) return std::nullopt;
  return literal->getString();
}

}  // namespace oxide::attributes
