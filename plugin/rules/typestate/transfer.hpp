// What each step of a function does to the state.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include "rules/typestate/messages.hpp"
#include "rules/typestate/resolver.hpp"

namespace clang {
class Stmt;
}  // namespace clang

namespace oxide::rules {
struct Unit;
}  // namespace oxide::rules

namespace oxide::rules::typestate {

/// What a call of a helper does to objects that outlive it, in the helper's own terms.
struct Summary {
  Events consumed;
  /// Storage that it claims at any time, and that is still claimed when it returns.
  Objects claims;
  Events claimed;
};

/// What all paths through one function share.
struct Setting {
  const Unit& unit;
  const Types& types;
  const clang::FunctionDecl& function;
  /// Null for a callee whose attributes are all that counts.
  llvm::function_ref<const Summary*(const Call&)> summary_of;
  /// Objects that are copied into a consumed parameter, or into the result. That moves them.
  llvm::DenseSet<const clang::Expr*> handed_over;
  llvm::DenseSet<const clang::Expr*> returned;
  Resolver::Claims result_claims;
  /// On any path.
  Objects claims;
  Objects ever_consumed;
};

class Transfer {
 public:
  Transfer(Setting& setting, State& state, Messages& messages);

  void enter();
  /// Its operands have been stepped through already.
  void step(const clang::Stmt& statement);
  void end_scope(const clang::VarDecl& variable, clang::SourceLocation where);
  void leave(clang::SourceLocation where);

 private:
  void create(const Object& object, const clang::Expr* value, clang::SourceLocation where);
  void declare(const clang::VarDecl& variable);
  void bind(const Objects& holders, const Objects& targets);
  void settle(const Object& object, clang::SourceLocation where, std::string_view ending);
  void check_use(const clang::Expr& use, const Objects& objects);
  Objects consume(const Objects& candidates, clang::QualType type, clang::SourceRange use, const Event& event);
  void release(const Objects& claims);
  void destroy(const clang::VarDecl& variable, clang::SourceLocation where);
  void claim(const Object& storage, clang::SourceLocation where);
  bool takes(const Call& call, const Argument& argument, const Summary* summary);
  void overwrite(const clang::Expr& target, const clang::Expr& value);
  void call(const Call& call);
  void apply_consumption(const Call& call, const Summary& summary, Objects& claims);
  void apply_claims(const Call& call, const Summary* summary, Objects& claims);
  Objects translate(const Call& call, const Object& theirs) const;
  Objects follow(Objects roots, const Object& theirs) const;

  Setting& setting_;
  State& state_;
  Messages& messages_;
  Resolver resolver_;
};

}  // namespace oxide::rules::typestate
