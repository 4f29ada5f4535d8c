// Walks the code that a function or a variable's initialiser runs, and follows what it uses.
#pragma once

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <unordered_map>
#include <vector>

namespace clang {
class Decl;
class Stmt;
class ValueDecl;
}  // namespace clang

namespace oxide::rules {

class Origins;

/// Visits in source order each statement and expression that `code` evaluates, implicit ones included, and says
/// whether it lies in an `unsafe` region. The body of a lambda belongs to its call operator.
void walk(const clang::Decl& code, llvm::function_ref<void(const clang::Stmt&, bool is_unsafe)> visit);

/// A function, or a variable with static storage, that some code names or calls implicitly.
struct Use {
  /// Its definition, where there is one.
  const clang::ValueDecl* target;
  clang::SourceLocation where;
  bool is_unsafe;
};

/// Code that a root can get to.
struct Reached {
  const clang::ValueDecl* code;
  /// The last place in the user's own source on the way there.
  clang::SourceLocation site;
  /// Whether every way there passes through an `unsafe` region.
  bool is_trusted;
};

class UseGraph {
 public:
  explicit UseGraph(const Origins& origins) : origins_(origins) {}

  const std::vector<Use>& uses(const clang::ValueDecl& code) const;

  /// Each piece of code once, from the root on.
  std::vector<Reached> reach(const clang::ValueDecl& root) const;

 private:
  const Origins& origins_;
  mutable std::unordered_map<const clang::ValueDecl*, std::vector<Use>> uses_;
};

}  // namespace oxide::rules
