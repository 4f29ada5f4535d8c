// Calls of every syntax, in one form.
#pragma once

#include <clang/AST/TypeBase.h>

#include <optional>

namespace clang {
class Expr;
class FunctionDecl;
class ParmVarDecl;
}  // namespace clang

namespace oxide::rules::typestate {

struct Argument {
  const clang::Expr* value;
  /// Null for the object of a method, and where the callee is unknown or variadic.
  const clang::ParmVarDecl* parameter;
  bool is_consumed;
};

struct Call {
  /// Null for the destructor at the end of a scope.
  const clang::Expr* expression;
  const clang::FunctionDecl* callee;
  llvm::SmallVector<Argument, 4> arguments;
  /// Whether the first argument is the object of a method.
  bool has_object = false;

  /// A call, or a use of a constructor.
  static std::optional<Call> from(const clang::Expr& expression);

  bool copies_or_moves() const;
  bool assigns() const;
};

/// The object that an argument passed by value is read from, or else the argument.
const clang::Expr& source_of(const clang::Expr& argument);

}  // namespace oxide::rules::typestate
