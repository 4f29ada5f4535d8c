#include <clang/AST/Attr.h>
#include <llvm/Support/FormatVariadic.h>

#include "attributes/marks.hpp"
#include "rules/architecture.hpp"
#include "rules/rules.hpp"

namespace oxide::rules {
namespace {

using attributes::Arguments;
using attributes::Mark;
using attributes::MarkInfo;
using attributes::Written;

unsigned subject_of(const clang::Decl& declaration) {
  if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration)) {
    if (attributes::has(*function, Mark::Kernel)) return attributes::kKernelFunction;
    if (function->hasAttr<clang::CUDAGlobalAttr>()) return 0;
    return function->isCXXInstanceMember() ? attributes::kMethod : attributes::kFreeFunction;
  }
  if (llvm::isa<clang::ParmVarDecl>(declaration)) return attributes::kParameter;
  if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration)) {
    if (variable->isLocalVarDecl()) return attributes::kLocal;
    if (variable->isConstexpr()) return attributes::kConstant;
  }
  return llvm::isa<clang::CXXRecordDecl>(declaration) ? unsigned{attributes::kClass} : 0U;
}

std::optional<std::string> argument_fault(const MarkInfo& mark, const Written& written) {
  if (mark.arguments == Arguments::None) {
    if (written.args_size() > 0) return "takes no arguments";
  } else if (mark.arguments == Arguments::Integers) {
    if (written.args_size() == 0 || written.args_size() > mark.max_arguments) {
      return llvm::formatv("takes from 1 to {0} arguments", mark.max_arguments);
    }
  } else if (const auto text = attributes::text_argument(written); mark.mark == Mark::Target) {
    if (!text || Architecture::parse_alternatives(*text).empty())
      return "takes an architecture in quotes, such as \"sm_90a\"";
  } else if (!text || llvm::StringRef(*text).trim().empty()) {
    return "takes one string, which says why the code is safe";
  }
  return std::nullopt;
}

std::optional<std::string> fault_of(const MarkInfo& mark, const Written& written, unsigned subject) {
  if (written.getAnnotation() != llvm::StringRef(mark.name)) return llvm::formatv("must be written '{0}'", mark.name);
  if ((mark.subjects & subject) == 0) return llvm::formatv("applies only to {0}", mark.subjects_in_words);
  return argument_fault(mark, written);
}

void check(const clang::Attr& attribute, unsigned subject, const clang::Decl& owner, Diagnostics& found) {
  const MarkInfo* mark = attributes::recognize(attribute);
  if (!mark) return;
  const auto& written = llvm::cast<Written>(attribute);
  if (const auto fault = fault_of(*mark, written, subject)) {
    found.push_back(
        {Id::Attribute, &owner, written.getLocation(), llvm::formatv("'{0}' {1}", written.getAnnotation(), *fault)});
  }
}

void check_export(const clang::VarDecl& variable, Diagnostics& found) {
  if (subject_of(variable) != attributes::kConstant || variable.isTemplated()) return;
  if (!attributes::has(variable, Mark::Kernel) || named_kernel(variable.getInit())) return;
  found.push_back({Id::Attribute, &variable, variable.getLocation(),
                   quoted(variable) + " exports nothing; it must name a function that is marked 'oxide::kernel'"});
}

/// CUDA takes a definition without the attribute for another function, which runs on the host.
void check_definition(const clang::FunctionDecl& function, Diagnostics& found) {
  if (function.isDefined() || !attributes::has(function, Mark::Device)) return;
  for (const clang::NamedDecl* namesake :
       function.getDeclContext()->getRedeclContext()->lookup(function.getDeclName())) {
    const clang::FunctionDecl* other = namesake->getAsFunction() ? namesake->getAsFunction()->getDefinition() : nullptr;
    if (!other || other->hasAttr<clang::CUDADeviceAttr>() || other->isTemplated() != function.isTemplated() ||
        other->getType().getCanonicalType() != function.getType().getCanonicalType()) {
      continue;
    }
    found.push_back({Id::Attribute,
                     &function,
                     other->getLocation(),
                     "the definition of " + quoted(function) + " must be marked 'oxide::device', as its declaration is",
                     {{other->getInnerLocStart(), "mark it", "[[oxide::device]] "}}});
  }
}

/// A region needs a statement to stand in for, which a condition is not.
void check_condition(const clang::Stmt& statement, const clang::Decl& owner, Diagnostics& found) {
  const clang::VarDecl* variable = nullptr;
  if (const auto* branch = llvm::dyn_cast<clang::IfStmt>(&statement)) variable = branch->getConditionVariable();
  if (const auto* choice = llvm::dyn_cast<clang::SwitchStmt>(&statement)) variable = choice->getConditionVariable();
  if (const auto* loop = llvm::dyn_cast<clang::WhileStmt>(&statement)) variable = loop->getConditionVariable();
  if (const auto* loop = llvm::dyn_cast<clang::ForStmt>(&statement)) variable = loop->getConditionVariable();
  if (const Written* written = variable ? attributes::find(*variable, Mark::Unsafe) : nullptr) {
    found.push_back({Id::Attribute, &owner, written->getLocation(),
                     "'oxide::unsafe' cannot stand in a condition; declare the variable before it"});
  }
}

void check_statements(const clang::FunctionDecl& function, Diagnostics& found) {
  walk(function, [&](const clang::Stmt& statement, bool) {
    check_condition(statement, function, found);
    if (const auto* attributed = llvm::dyn_cast<clang::AttributedStmt>(&statement)) {
      for (const clang::Attr* attribute : attributed->getAttrs()) {
        check(*attribute, attributes::kStatement, function, found);
      }
    }
  });
}

}  // namespace

void check_attributes(const Unit& unit, Diagnostics& found) {
  for (const clang::Decl* declaration : unit.declarations) {
    for (const clang::Attr* attribute : declaration->attrs()) {
      check(*attribute, subject_of(*declaration), *declaration, found);
    }
    if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration)) check_export(*variable, found);
    const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
    if (function) check_definition(*function, found);
    if (function && function->doesThisDeclarationHaveABody()) check_statements(*function, found);
  }
}

}  // namespace oxide::rules
