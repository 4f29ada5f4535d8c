// Which objects an expression stands for.
#pragma once

#include "rules/typestate/call.hpp"
#include "rules/typestate/state.hpp"

namespace clang {
class ArraySubscriptExpr;
class BindingDecl;
class MemberExpr;
}  // namespace clang

namespace oxide::rules::typestate {

class Types;

class Resolver {
 public:
  /// The claims that the result of each call holds.
  using Claims = std::map<const clang::Expr*, Objects>;

  Resolver(const clang::ASTContext& context, const Types& types, const State& state, const Claims& claims)
      : context_(context), types_(types), state_(state), claims_(claims) {}

  /// For a glvalue, the objects that it may name or lie in. For a prvalue, those that it may lead to.
  Objects objects(const clang::Expr& expression) const;
  Objects objects(const clang::VarDecl& variable) const;

  /// What the pointers, references and claims in some objects lead to.
  Objects targets(const Objects& holders) const;

  /// Both.
  Objects reachable(const clang::Expr& expression) const;

 private:
  Objects of_member(const clang::MemberExpr& member) const;
  Objects of_binding(const clang::BindingDecl& binding) const;
  Objects of_element(const clang::ArraySubscriptExpr& element) const;
  Objects of_result(const Call& call) const;

  const clang::ASTContext& context_;
  const Types& types_;
  const State& state_;
  const Claims& claims_;
};

}  // namespace oxide::rules::typestate
