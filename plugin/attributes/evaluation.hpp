// Questions about marked functions that take Clang's template machinery to answer.
#pragma once

#include <cstdint>
#include <optional>

namespace clang {
class Expr;
class FunctionDecl;
class Sema;
}  // namespace clang

namespace oxide::attributes {

/// Evaluates an argument of an attribute on `function`, with the function's template arguments put in.
/// Nothing, if it is not an integer constant of 64 bits.
std::optional<std::int64_t> integer_argument(clang::Sema& sema, const clang::FunctionDecl& function,
                                             clang::Expr& argument);

/// Whether the `requires` clause of a method holds in its class.
bool meets_constraints(clang::Sema& sema, const clang::FunctionDecl& method);

}  // namespace oxide::attributes
