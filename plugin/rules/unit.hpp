// A parsed source file, as the rules see it.
#pragma once

#include <string>
#include <vector>

#include "manifest/model.hpp"
#include "rules/diagnostic.hpp"
#include "rules/origin.hpp"
#include "rules/walk.hpp"

namespace clang {
class ASTContext;
class FunctionDecl;
class Sema;
}  // namespace clang

namespace oxide::rules {

/// What CUDA allows for all the arguments of a kernel.
inline constexpr std::uint64_t kMaxArgumentBytes = 32'764;

struct Kernel {
  /// Its definition, which is no template.
  const clang::FunctionDecl* function;
  /// The variable that exports it, or else the function.
  const clang::NamedDecl* declaration;
  /// A `__global__` function without `oxide::kernel`.
  bool is_plain;
  std::vector<Reached> reach;
  /// The rules that read the kernel's declarations fill in what they find.
  manifest::Kernel model;
  clang::SourceLocation first_expects;
};

struct Unit {
  clang::Sema& sema;
  clang::ASTContext& context;
  const Origins& origins;
  const UseGraph& graph;
  /// Every declaration of the user's that Clang accepted, with templates, their instantiations, and locals.
  std::vector<const clang::Decl*> declarations;
  /// The function definitions among them that depend on no template parameter.
  std::vector<const clang::FunctionDecl*> functions;
  std::vector<Kernel> kernels;
};

/// The kernel that an expression names, directly or through the initialisers of variables.
const clang::FunctionDecl* named_kernel(const clang::Stmt* expression);

/// Whether the nearest namespace round the declaration is `oxide`, or with `inner` is `oxide::inner`.
bool is_in_oxide(const clang::Decl& declaration, std::string_view inner = {});

}  // namespace oxide::rules
