// One flow-sensitive rule over `oxide::consumes`, `oxide::must_consume` and `oxide::claims`. This file drives it over
// each function's control flow graph; the folder beside it holds the state and what each step does to it.
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Analysis/CFG.h>

#include <unordered_map>

#include "attributes/marks.hpp"
#include "rules/forgery.hpp"
#include "rules/rules.hpp"
#include "rules/typestate/transfer.hpp"
#include "rules/typestate/types.hpp"

namespace oxide::rules {
namespace typestate {
namespace {

using attributes::Mark;
using llvm::dyn_cast;

constexpr unsigned kMaxHelperDepth = 256;

clang::SourceLocation exit_point(const clang::Stmt& trigger) {
  const bool jumps = llvm::isa<clang::ReturnStmt, clang::BreakStmt, clang::ContinueStmt, clang::GotoStmt>(trigger);
  return jumps ? trigger.getBeginLoc() : trigger.getEndLoc();
}

/// The operands whose values a statement throws away.
llvm::SmallVector<const clang::Stmt*> discarded_by(const clang::Stmt& statement) {
  if (const auto* cast = dyn_cast<clang::CastExpr>(&statement); cast && cast->getCastKind() == clang::CK_ToVoid) {
    return {cast->getSubExpr()};
  }
  if (const auto* comma = dyn_cast<clang::BinaryOperator>(&statement); comma && comma->isCommaOp())
    return {comma->getLHS()};
  if (llvm::isa<clang::Expr, clang::DeclStmt, clang::ReturnStmt, clang::CoreturnStmt>(statement)) return {};
  return {statement.child_begin(), statement.child_end()};
}

bool outlives(const Object& object, const clang::FunctionDecl& function) {
  if (object.kind != Object::Kind::Current) return false;
  if (object.is_self()) return !attributes::has(function, Mark::Consumes);
  const clang::VarDecl* variable = object.variable;
  if (!variable || attributes::has(*variable, Mark::Consumes)) return false;
  if (variable->hasGlobalStorage() || variable->isInitCapture() || variable->getDeclContext() != &function) return true;
  return llvm::isa<clang::ParmVarDecl>(variable) &&
         (variable->getType()->isReferenceType() || object.has_step(Object::kPointee));
}

class FunctionAnalysis {
 public:
  FunctionAnalysis(Setting setting, Diagnostics& found)
      : setting_(std::move(setting)), messages_(setting_.function, found) {}

  Summary run() {
    const clang::FunctionDecl& function = setting_.function;
    walk(function, [this](const clang::Stmt& statement, bool) { survey(statement); });
    clang::CFG::BuildOptions options;
    options.setAllAlwaysAdd();
    options.AddLifetime = options.AddInitializers = true;
    graph_ = clang::CFG::buildCFG(&function, function.getBody(), &setting_.unit.context, options);
    if (!graph_) return {};
    settle_states();

    // Clang numbers blocks from the end, so this follows the source.
    std::optional<State> at_exit;
    for (auto& [block, state] : llvm::reverse(states_)) {
      const std::optional<clang::SourceLocation> exit = run_block(*blocks_[block], state, messages_);
      if (!exit) continue;
      Transfer(setting_, state, messages_).leave(*exit);
      if (at_exit) at_exit->join(state);
      if (!at_exit) at_exit = state;
    }
    Summary summary{at_exit.value_or(State()).consumed, setting_.claims, at_exit.value_or(State()).claimed};
    std::erase_if(summary.consumed, [&](const auto& entry) { return !outlives(entry.first, function); });
    std::erase_if(summary.claims, [&](const Object& storage) { return !outlives(storage, function); });
    return summary;
  }

 private:
  /// Notes what depends on where an expression stands, which the graph no longer shows.
  void survey(const clang::Stmt& statement) {
    for (const clang::Stmt* operand : discarded_by(statement)) {
      const auto* value = llvm::dyn_cast_or_null<clang::Expr>(operand);
      if (value && value->isPRValue() && !setting_.types.obligations(Object::self(value->getType())).empty()) {
        messages_.discarded(value->getSourceRange(), value->getType());
      }
    }
    if (const auto* exit = dyn_cast<clang::ReturnStmt>(&statement); exit && exit->getRetValue()) {
      const clang::Expr& source = source_of(*exit->getRetValue()->IgnoreImplicit());
      if (llvm::isa<clang::DeclRefExpr>(source.IgnoreParenImpCasts())) setting_.returned.insert(&source);
    }
    const auto* expression = dyn_cast<clang::Expr>(&statement);
    if (const std::optional<Call> call = expression ? Call::from(*expression) : std::nullopt) {
      for (const Argument& argument : call->arguments) {
        if (!call->callee && setting_.types.is_tracked(referent(argument.value->getType()))) {
          messages_.unknown_callee(argument.value->getSourceRange());
        }
        if (argument.is_consumed && argument.value->isPRValue())
          setting_.handed_over.insert(&source_of(*argument.value));
      }
    }
  }

  /// Returns where the block leaves the function in the ordinary way, if it does.
  std::optional<clang::SourceLocation> run_block(const clang::CFGBlock& block, State& state, Messages& messages) {
    Transfer transfer(setting_, state, messages);
    std::optional<clang::SourceLocation> exit = setting_.function.getBody()->getEndLoc();
    for (const clang::CFGElement& element : block) {
      if (const auto step = element.getAs<clang::CFGStmt>()) {
        transfer.step(*step->getStmt());
        if (llvm::isa<clang::ReturnStmt>(step->getStmt())) exit = step->getStmt()->getBeginLoc();
        if (llvm::isa<clang::CXXThrowExpr>(step->getStmt())) exit.reset();
      } else if (const auto end = element.getAs<clang::CFGLifetimeEnds>()) {
        transfer.end_scope(*end->getVarDecl(), exit_point(*end->getTriggerStmt()));
      }
    }
    const bool is_last = llvm::is_contained(block.succs(), &graph_->getExit()) && !block.hasNoReturnElement();
    return is_last ? exit : std::nullopt;
  }

  void settle_states() {
    Diagnostics premature;
    Messages silent(setting_.function, premature);
    for (const clang::CFGBlock* block : *graph_) blocks_[block->getBlockID()] = block;
    const unsigned entry = graph_->getEntry().getBlockID();
    Transfer(setting_, states_[entry], silent).enter();
    for (std::set<unsigned, std::greater<>> pending{entry}; !pending.empty();) {
      const clang::CFGBlock& block = *blocks_[pending.extract(pending.begin()).value()];
      State state = states_[block.getBlockID()];
      run_block(block, state, silent);
      for (const clang::CFGBlock* next : block.succs()) {
        if (!next) continue;
        const auto [known, is_new] = states_.try_emplace(next->getBlockID(), state);
        if (is_new || known->second.join(state)) pending.insert(next->getBlockID());
      }
    }
  }

  Setting setting_;
  Messages messages_;
  std::unique_ptr<clang::CFG> graph_;
  std::map<unsigned, const clang::CFGBlock*> blocks_;
  /// On entry to each block that can be reached.
  std::map<unsigned, State> states_;
};

class TypestateRule {
 public:
  TypestateRule(const Unit& unit, const Types& types, Diagnostics& found) : unit_(unit), types_(types), found_(found) {}

  /// Analyses the function the first time. While it is under way, a recursive call does nothing.
  const Summary& summary(const clang::FunctionDecl& function) {
    const auto [entry, is_new] = summaries_.try_emplace(&function);
    Summary& result = entry->second;
    if (!is_new || function.isDefaulted() || !is_involved(function)) return result;
    Diagnostics theirs;
    const auto of_callee = [this](const Call& call) { return summary_of(call); };
    ++depth_;
    result = FunctionAnalysis({unit_, types_, function, of_callee},
                              unit_.origins.is_visible(function.getLocation()) ? found_ : theirs)
                 .run();
    --depth_;
    return result;
  }

 private:
  /// The user's helpers are followed, and anyone's function that may call one of the user's lambdas.
  const Summary* summary_of(const Call& call) {
    const clang::FunctionDecl* callee = call.callee ? call.callee->getDefinition() : nullptr;
    if (!callee || !callee->hasBody()) return nullptr;
    const auto is_closure = [](const Argument& argument) {
      const clang::CXXRecordDecl* record = argument.value->getType()->getAsCXXRecordDecl();
      return record && record->isLambda();
    };
    const bool is_followed =
        unit_.origins.is_visible(callee->getLocation()) || llvm::any_of(call.arguments, is_closure);
    if (!is_followed) return nullptr;
    if (depth_ <= kMaxHelperDepth || summaries_.contains(callee)) return &summary(*callee);
    const auto is_tracked = [&](const Argument& argument) {
      return types_.is_tracked(referent(argument.value->getType()));
    };
    if (llvm::any_of(call.arguments, is_tracked) || llvm::any_of(call.arguments, is_closure)) {
      found_.push_back({Id::Typestate, callee, call.expression->getBeginLoc(),
                        "cannot follow an object through helpers that are nested more than " +
                            std::to_string(kMaxHelperDepth) + " deep"});
    }
    return nullptr;
  }

  /// Most functions have nothing to do with the rule, and need no graph.
  bool is_involved(const clang::FunctionDecl& function) {
    bool involved = llvm::any_of(function.parameters(),
                                 [&](const clang::ParmVarDecl* parameter) {
                                   return types_.is_tracked(referent(parameter->getType()));
                                 }) ||
                    attributes::has(function, Mark::Consumes);
    ++depth_;
    walk(function, [&](const clang::Stmt& statement, bool) {
      const auto* expression = dyn_cast<clang::Expr>(&statement);
      if (involved || !expression || expression->getType().isNull()) return;
      involved = types_.is_tracked(expression->getType());
      if (const std::optional<Call> call = Call::from(*expression)) {
        const Summary* effects = summary_of(*call);
        involved |= (effects && (!effects->consumed.empty() || !effects->claims.empty())) ||
                    llvm::any_of(call->arguments, [](const Argument& argument) { return argument.is_consumed; });
      }
    });
    --depth_;
    return involved;
  }

  const Unit& unit_;
  const Types& types_;
  Diagnostics& found_;
  std::unordered_map<const clang::FunctionDecl*, Summary> summaries_;
  unsigned depth_ = 0;
};

}  // namespace
}  // namespace typestate

void check_typestate(const Unit& unit, Diagnostics& found) {
  const typestate::Types types(unit);
  const auto is_tracked = [&](clang::QualType type) { return types.is_tracked(type); };
  check_forgery(unit, {Id::Typestate, is_tracked, "a consumable object", "its state could not be followed"}, found);
  typestate::TypestateRule rule(unit, types, found);
  for (const clang::FunctionDecl* function : unit.functions) rule.summary(*function);
}

}  // namespace oxide::rules
