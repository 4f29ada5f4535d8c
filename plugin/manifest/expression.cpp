#include "manifest/expression.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <stdexcept>
#include <utility>

namespace oxide::manifest {
namespace {

using Kind = Expression::Kind;

struct BinaryOperator {
  std::string_view spelling;
  Kind kind;
  int precedence;
};

// A spelling stands before any that is a prefix of it.
constexpr std::array<BinaryOperator, 13> kBinaryOperators{{
    {"||", Kind::Or, 1},
    {"&&", Kind::And, 2},
    {"==", Kind::Equal, 3},
    {"!=", Kind::NotEqual, 3},
    {"<=", Kind::LessEqual, 4},
    {">=", Kind::GreaterEqual, 4},
    {"<", Kind::Less, 4},
    {">", Kind::Greater, 4},
    {"+", Kind::Add, 5},
    {"-", Kind::Subtract, 5},
    {"*", Kind::Multiply, 6},
    {"/", Kind::Divide, 6},
    {"%", Kind::Remainder, 6},
}};
constexpr int kUnaryPrecedence = 7;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool starts_identifier(char c) {
  const bool is_utf8 = static_cast<unsigned char>(c) >= 0x80;
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || is_utf8;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  Expression parse() {
    if (text_.size() > kMaxExpressionLength) {
      throw std::invalid_argument("a condition is longer than " + std::to_string(kMaxExpressionLength) + " bytes");
    }
    Tree tree = binary(0, 0);
    if (position_ < text_.size()) fail("expected an operator");
    return std::move(tree.root);
  }

 private:
  struct Tree {
    Expression root;
    unsigned height = 1;
  };

  [[noreturn]] void fail(const std::string& cause) const {
    throw std::invalid_argument(cause + " at column " + std::to_string(position_ + 1) + " of '" + std::string(text_) +
                                "'");
  }

  char peek() const { return position_ < text_.size() ? text_[position_] : '\0'; }

  bool accept(char c) {
    if (peek() != c) return false;
    ++position_;
    return true;
  }

  void expect(char c) {
    if (!accept(c)) fail(std::string("expected '") + c + "'");
  }

  void skip_spaces() { position_ = std::min(text_.find_first_not_of(" \t\r\n", position_), text_.size()); }

  void limit_depth(unsigned depth) const {
    if (depth > kMaxExpressionDepth) fail("more than " + std::to_string(kMaxExpressionDepth) + " levels");
  }

  template <class... Trees>
  Tree join(Kind kind, Trees... operands) const {
    Tree tree{.root = {.kind = kind}, .height = std::max({operands.height...}) + 1};
    limit_depth(tree.height);
    (tree.root.operands.push_back(std::move(operands.root)), ...);
    return tree;
  }

  const BinaryOperator* peek_operator() {
    skip_spaces();
    const auto found = std::ranges::find_if(
        kBinaryOperators, [&](const BinaryOperator& op) { return text_.substr(position_).starts_with(op.spelling); });
    return found == kBinaryOperators.end() ? nullptr : &*found;
  }

  /// Takes the operators that bind tighter than `precedence`.
  Tree binary(int precedence, unsigned nesting) {
    Tree left = unary(nesting);
    for (const auto* op = peek_operator(); op && op->precedence > precedence; op = peek_operator()) {
      position_ += op->spelling.size();
      left = join(op->kind, std::move(left), binary(op->precedence, nesting));
    }
    return left;
  }

  Tree unary(unsigned nesting) {
    // A level of the tree is printed as at most a sign and a parenthesis.
    limit_depth(nesting / 2);
    skip_spaces();
    if (accept('-')) return join(Kind::Negate, unary(nesting + 1));
    if (accept('!')) return join(Kind::Not, unary(nesting + 1));
    if (accept('(')) {
      Tree inner = binary(0, nesting + 1);
      expect(')');
      return inner;
    }
    if (is_digit(peek())) return {{.kind = Kind::Number, .number = number()}};
    if (!starts_identifier(peek())) fail("expected a number, a name or '('");
    return {{.kind = Kind::Name, .name = name()}};
  }

  std::uint64_t number() {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text_.data() + position_, text_.data() + text_.size(), value);
    if (error != std::errc()) fail("expected a number below 2^64");
    position_ = end - text_.data();
    return value;
  }

  /// A path such as `shape.sizes[1]`, `a.len()` or `view.extent(0)`.
  std::string name() {
    const std::size_t start = position_;
    do {
      if (!starts_identifier(peek())) fail("expected a member's name");
      while (starts_identifier(peek()) || is_digit(peek())) ++position_;
      if (accept('(')) {
        if (peek() != ')') number();
        expect(')');
      }
      while (accept('[')) {
        number();
        expect(']');
      }
    } while (accept('.'));
    return std::string(text_.substr(start, position_ - start));
  }

  std::string_view text_;
  std::size_t position_ = 0;
};

/// Parenthesises the expression if it binds more loosely than `precedence`.
void print(const Expression& expression, int precedence, std::string& out) {
  if (expression.kind == Kind::Number) {
    out += std::to_string(expression.number);
  } else if (expression.kind == Kind::Name) {
    out += expression.name;
  } else if (expression.kind == Kind::Negate || expression.kind == Kind::Not) {
    out += expression.kind == Kind::Negate ? '-' : '!';
    print(expression.operands.at(0), kUnaryPrecedence, out);
  } else {
    const auto& op = *std::ranges::find(kBinaryOperators, expression.kind, &BinaryOperator::kind);
    if (op.precedence < precedence) out += '(';
    print(expression.operands.at(0), op.precedence, out);
    out.append(" ").append(op.spelling).append(" ");
    print(expression.operands.at(1), op.precedence + 1, out);
    if (op.precedence < precedence) out += ')';
  }
}

}  // namespace

Expression parse_expression(std::string_view text) { return Parser(text).parse(); }

std::string to_string(const Expression& expression) {
  std::string text;
  print(expression, 0, text);
  return text;
}

}  // namespace oxide::manifest
