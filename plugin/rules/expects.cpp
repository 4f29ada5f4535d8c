// Turns the argument of `oxide::expects` into the grammar of contracts, by looking through accessors and constants.
#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/RecordLayout.h>

#include <stdexcept>

#include "attributes/marks.hpp"
#include "manifest/expression.hpp"
#include "rules/rules.hpp"

namespace oxide::rules {
namespace {

using llvm::dyn_cast;
using manifest::Expression;
using Kind = Expression::Kind;

/// Bounds the work on helpers that call themselves, and on constants that repeat each other.
constexpr unsigned kMaxSteps = 1000;

const clang::CallExpr* as_expects(const clang::Stmt& statement) {
  const auto* call = dyn_cast<clang::CallExpr>(&statement);
  const clang::FunctionDecl* callee = call ? call->getDirectCallee() : nullptr;
  const bool matches = callee && callee->getIdentifier() && callee->getName() == "expects" && is_in_oxide(*callee);
  return matches && call->getNumArgs() == 1 ? call : nullptr;
}

/// The calls that every launch reaches, whatever its arguments.
void collect_calls(const clang::Stmt* statement, const clang::ASTContext& context,
                   llvm::SmallVectorImpl<const clang::CallExpr*>& calls) {
  if (!statement) return;
  if (const auto* block = dyn_cast<clang::CompoundStmt>(statement)) {
    for (const clang::Stmt* child : block->body()) collect_calls(child, context, calls);
  } else if (const auto* branch = dyn_cast<clang::IfStmt>(statement); branch && branch->isConstexpr()) {
    collect_calls(branch->getNondiscardedCase(context).value_or(nullptr), context, calls);
  } else if (const auto* value = dyn_cast<clang::Expr>(statement)) {
    value = value->IgnoreParens()->IgnoreImplicit();
    if (const auto* fold = dyn_cast<clang::BinaryOperator>(value); fold && fold->isCommaOp()) {
      collect_calls(fold->getLHS(), context, calls);
      collect_calls(fold->getRHS(), context, calls);
    } else if (const clang::CallExpr* call = as_expects(*value)) {
      calls.push_back(call);
    }
  }
}

Expression number(const llvm::APSInt& value) {
  Expression magnitude{.number = value.isNegative() ? value.abs().getZExtValue() : value.getZExtValue()};
  return value.isNegative() ? Expression{.kind = Kind::Negate, .operands = {magnitude}} : magnitude;
}

Expression name(std::string text) { return {.kind = Kind::Name, .name = std::move(text)}; }

Expression binary(Kind kind, Expression left, Expression right) {
  return {.kind = kind, .operands = {std::move(left), std::move(right)}};
}

std::optional<Kind> kind_of(clang::BinaryOperatorKind opcode) {
  static constexpr std::pair<clang::BinaryOperatorKind, Kind> kOperators[] = {
      {clang::BO_Add, Kind::Add},      {clang::BO_Sub, Kind::Subtract},  {clang::BO_Mul, Kind::Multiply},
      {clang::BO_Div, Kind::Divide},   {clang::BO_Rem, Kind::Remainder}, {clang::BO_LT, Kind::Less},
      {clang::BO_LE, Kind::LessEqual}, {clang::BO_GT, Kind::Greater},    {clang::BO_GE, Kind::GreaterEqual},
      {clang::BO_EQ, Kind::Equal},     {clang::BO_NE, Kind::NotEqual},   {clang::BO_LAnd, Kind::And},
      {clang::BO_LOr, Kind::Or}};
  for (const auto& [known, kind] : kOperators) {
    if (known == opcode) return kind;
  }
  return std::nullopt;
}

std::optional<Expression> launch_value(const clang::FunctionDecl& function) {
  const std::string spelled = function.getNameAsString();
  if (spelled == "dynamic_shared_bytes" && is_in_oxide(function, "detail")) return name("shared_mem_bytes");
  llvm::StringRef special = spelled;
  if (!special.consume_front("__nvvm_read_ptx_sreg_")) return std::nullopt;
  if (special.consume_front("ntid_")) return name("blockDim." + special.str());
  if (special.consume_front("nctaid_")) return name("gridDim." + special.str());
  if (special.consume_front("cluster_nctaid_")) return name("clusterDim." + special.str());
  if (special != "cluster_nctarank") return std::nullopt;
  return binary(Kind::Multiply, binary(Kind::Multiply, name("clusterDim.x"), name("clusterDim.y")),
                name("clusterDim.z"));
}

/// The part of a condition that the grammar lacks.
struct Untranslatable {
  const clang::Expr* part;
};

class Translator {
 public:
  Translator(const Unit& unit, const Kernel& kernel) : unit_(unit), kernel_(kernel) {}

  /// Throws `Untranslatable`.
  Expression translate(const clang::Expr& condition) { return value(condition, nullptr); }

 private:
  /// A call being looked through. Its arguments mean what they did in `caller`.
  struct Frame {
    const clang::FunctionDecl* function;
    const clang::Expr* object;
    llvm::ArrayRef<const clang::Expr*> arguments;
    const Frame* caller;
    /// The outermost call, which is what the user wrote.
    const clang::Expr* written;
  };

  struct Bound {
    const clang::Expr* expression;
    const Frame* frame;
  };

  [[noreturn]] static void refuse(const clang::Expr& part, const Frame* frame) {
    throw Untranslatable{frame ? frame->written : &part};
  }

  /// What a parameter of a helper, `this`, a constant local or a copy stands for.
  static std::optional<Bound> binding_of(const clang::Expr& expression, const Frame* frame) {
    if (llvm::isa<clang::CXXThisExpr>(expression) && frame && frame->object) return Bound{frame->object, frame->caller};
    if (const auto* copy = dyn_cast<clang::CXXConstructExpr>(&expression)) {
      const bool is_plain = copy->getConstructor()->isTrivial() && copy->getNumArgs() == 1;
      return is_plain ? std::optional(Bound{copy->getArg(0), frame}) : std::nullopt;
    }
    const auto* reference = dyn_cast<clang::DeclRefExpr>(&expression);
    const auto* variable = reference ? dyn_cast<clang::VarDecl>(reference->getDecl()) : nullptr;
    if (const auto* parameter = llvm::dyn_cast_or_null<clang::ParmVarDecl>(variable)) {
      if (!frame || parameter->getDeclContext() != frame->function) return std::nullopt;
      return Bound{frame->arguments[parameter->getFunctionScopeIndex()], frame->caller};
    }
    if (!variable || !variable->hasLocalStorage() || !variable->getInit()) return std::nullopt;
    if (!variable->getType().getNonReferenceType().isConstQualified()) return std::nullopt;
    return Bound{variable->getInit(), frame};
  }

  const clang::Expr& step(const clang::Expr& expression, const Frame* frame) {
    if (++steps_ > kMaxSteps) refuse(expression, frame);
    const clang::Expr* inner = expression.IgnoreParens();
    if (const auto* argument = dyn_cast<clang::CXXDefaultArgExpr>(inner)) return step(*argument->getExpr(), frame);
    if (const auto* full = dyn_cast<clang::FullExpr>(inner)) return step(*full->getSubExpr(), frame);
    if (const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(inner)) {
      return step(*temporary->getSubExpr(), frame);
    }
    if (const auto* property = dyn_cast<clang::PseudoObjectExpr>(inner)) return step(*property->getResultExpr(), frame);
    if (const auto* list = dyn_cast<clang::InitListExpr>(inner); list && list->isTransparent()) {
      return step(*list->getInit(0), frame);
    }
    return *inner;
  }

  std::int64_t base_offset(const clang::CastExpr& cast) const {
    const clang::QualType from = cast.getSubExpr()->getType();
    const clang::CXXRecordDecl* derived = (from->isPointerType() ? from->getPointeeType() : from)->getAsCXXRecordDecl();
    std::int64_t bytes = 0;
    for (const clang::CXXBaseSpecifier* base : cast.path()) {
      if (base->isVirtual()) break;
      const clang::CXXRecordDecl* record = base->getType()->getAsCXXRecordDecl();
      bytes += unit_.context.getASTRecordLayout(derived).getBaseClassOffset(record).getQuantity();
      derived = record;
    }
    return bytes;
  }

  /// Where an object lies among the kernel's packed arguments.
  std::int64_t offset(const clang::Expr& written, const Frame* frame) {
    const clang::Expr& object = step(written, frame);
    if (const auto bound = binding_of(object, frame)) return offset(*bound->expression, bound->frame);
    if (const auto* cast = dyn_cast<clang::ImplicitCastExpr>(&object)) {
      return offset(*cast->getSubExpr(), frame) + base_offset(*cast);
    }
    if (const auto* member = dyn_cast<clang::MemberExpr>(&object)) {
      const auto* field = dyn_cast<clang::FieldDecl>(member->getMemberDecl());
      if (field && !field->isBitField() && !field->getParent()->isUnion()) {
        return offset(*member->getBase(), frame) + unit_.context.getFieldOffset(field) / 8;
      }
    } else if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(&object)) {
      const clang::ConstantArrayType* array =
          unit_.context.getAsConstantArrayType(element->getBase()->IgnoreParenImpCasts()->getType());
      const Expression index = value(*element->getIdx(), frame);
      if (array && index.kind == Kind::Number && index.number < array->getZExtSize()) {
        return offset(*element->getBase(), frame) +
               index.number * unit_.context.getTypeSizeInChars(element->getType()).getQuantity();
      }
    } else if (const auto* reference = dyn_cast<clang::DeclRefExpr>(&object)) {
      const auto* parameter = dyn_cast<clang::ParmVarDecl>(reference->getDecl());
      if (parameter && parameter->getDeclContext() == kernel_.function) {
        return kernel_.model.params[parameter->getFunctionScopeIndex()].offset;
      }
    }
    refuse(object, frame);
  }

  Expression scalar(const clang::Expr& object, const Frame* frame) {
    const std::int64_t place = offset(object, frame);
    for (const manifest::Scalar& known : kernel_.model.scalars) {
      if (known.offset == place) return name(known.name);
    }
    refuse(object, frame);
  }

  /// The library's accessors may check their arguments before they return.
  const clang::Expr* result_of(const clang::FunctionDecl& function) const {
    const auto* body = llvm::dyn_cast_or_null<clang::CompoundStmt>(function.getBody());
    if (!body || (body->size() != 1 && !unit_.origins.is_library(function.getLocation()))) return nullptr;
    const auto* last = llvm::dyn_cast_or_null<clang::ReturnStmt>(body->body_back());
    return last ? last->getRetValue() : nullptr;
  }

  Expression call_value(const clang::CallExpr& call, const Frame* frame) {
    const clang::FunctionDecl* callee = call.getDirectCallee();
    if (const auto launch = callee ? launch_value(*callee) : std::nullopt) return *launch;
    const clang::Expr* result = callee ? result_of(*callee) : nullptr;
    if (!result) refuse(call, frame);
    Frame inner{
        callee->getDefinition(), nullptr, {call.getArgs(), call.getNumArgs()}, frame, frame ? frame->written : &call};
    if (const auto* method_call = dyn_cast<clang::CXXMemberCallExpr>(&call)) {
      inner.object = method_call->getImplicitObjectArgument();
    } else if (inner.arguments.size() > callee->getNumParams()) {
      inner.object = inner.arguments.consume_front();
    }
    return value(*result, &inner);
  }

  Expression value(const clang::Expr& written, const Frame* frame) {
    const clang::Expr& expression = step(written, frame);
    if (!expression.getType()->isIntegralOrEnumerationType()) refuse(expression, frame);
    clang::Expr::EvalResult constant;
    if (expression.isPRValue() && expression.EvaluateAsInt(constant, unit_.context)) {
      if (constant.Val.getInt().getBitWidth() > 64) refuse(expression, frame);
      return number(constant.Val.getInt());
    }
    if (const auto bound = binding_of(expression, frame)) return value(*bound->expression, bound->frame);
    if (const auto* cast = dyn_cast<clang::CastExpr>(&expression)) {
      Expression operand = value(*cast->getSubExpr(), frame);
      if (cast->getCastKind() != clang::CK_IntegralToBoolean) return operand;
      return binary(Kind::NotEqual, std::move(operand), {});
    }
    if (const auto* unary = dyn_cast<clang::UnaryOperator>(&expression)) {
      if (unary->getOpcode() == clang::UO_Plus) return value(*unary->getSubExpr(), frame);
      if (unary->getOpcode() != clang::UO_Minus && unary->getOpcode() != clang::UO_LNot) refuse(expression, frame);
      return {.kind = unary->getOpcode() == clang::UO_Minus ? Kind::Negate : Kind::Not,
              .operands = {value(*unary->getSubExpr(), frame)}};
    }
    if (const auto* operation = dyn_cast<clang::BinaryOperator>(&expression)) {
      const std::optional<Kind> kind = kind_of(operation->getOpcode());
      if (!kind) refuse(expression, frame);
      Expression left = value(*operation->getLHS(), frame);
      return binary(*kind, std::move(left), value(*operation->getRHS(), frame));
    }
    if (const auto* call = dyn_cast<clang::CallExpr>(&expression)) return call_value(*call, frame);
    return scalar(expression, frame);
  }

  const Unit& unit_;
  const Kernel& kernel_;
  unsigned steps_ = 0;
};

}  // namespace

void read_expects(const Unit& unit, Kernel& kernel, Diagnostics& found) {
  llvm::SmallVector<const clang::CallExpr*> calls;
  collect_calls(kernel.function->getBody(), unit.context, calls);
  for (const clang::CallExpr* call : calls) {
    Diagnostic fault{.id = Id::Attribute, .owner = kernel.function, .where = call->getBeginLoc()};
    try {
      std::string text = manifest::to_string(Translator(unit, kernel).translate(*call->getArg(0)));
      manifest::parse_expression(text);
      kernel.model.contract.expects.push_back(std::move(text));
      kernel.first_expects = calls.front()->getBeginLoc();
      continue;
    } catch (const Untranslatable& untranslatable) {
      fault.where = untranslatable.part->getBeginLoc();
      fault.range = untranslatable.part->getSourceRange();
      fault.message =
          "the launcher cannot check this; 'oxide::expects' takes integer parameters, slice lengths, constants and the "
          "launch shape, joined by + - * / %, comparisons, && || and !";
    } catch (const std::invalid_argument& error) {
      fault.message = std::string("the launcher cannot check this: ") + error.what();
    }
    found.push_back(std::move(fault));
  }
}

void check_expects_placement(const Unit& unit, Diagnostics& found) {
  for (const clang::FunctionDecl* function : unit.functions) {
    llvm::SmallVector<const clang::CallExpr*> allowed;
    if (attributes::has(*function, attributes::Mark::Kernel)) collect_calls(function->getBody(), unit.context, allowed);
    walk(*function, [&](const clang::Stmt& statement, bool) {
      const clang::CallExpr* call = as_expects(statement);
      if (!call || llvm::is_contained(allowed, call)) return;
      found.push_back({Id::Attribute, function, call->getBeginLoc(),
                       "'oxide::expects' is checked at launch, so it must stand at the top of an oxide kernel, under "
                       "no condition; use 'gpu_assert' for a check at run time"});
    });
  }
}

}  // namespace oxide::rules
