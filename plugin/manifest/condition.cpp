#include "manifest/condition.hpp"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <cstring>
#include <optional>
#include <stdexcept>

namespace oxide::manifest {
namespace {

using Kind = Expression::Kind;
__extension__ using Int128 = __int128;
using BigInteger =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

std::optional<std::uint32_t> offset_in_shape(std::string_view name) {
  if (name == "shared_mem_bytes") return offsetof(LaunchShape, shared_mem_bytes);
  constexpr std::pair<std::string_view, std::size_t> kExtents[] = {{"gridDim.", offsetof(LaunchShape, grid)},
                                                                   {"blockDim.", offsetof(LaunchShape, block)},
                                                                   {"clusterDim.", offsetof(LaunchShape, cluster)}};
  for (const auto& [prefix, offset] : kExtents) {
    if (name.size() == prefix.size() + 1 && name.starts_with(prefix) && name.back() >= 'x' && name.back() <= 'z') {
      return offset + (name.back() - 'x') * sizeof(std::uint32_t);
    }
  }
  return std::nullopt;
}

template <class Unsigned>
Int128 load(const std::byte* place, bool is_signed) {
  Unsigned bits;
  std::memcpy(&bits, place, sizeof bits);
  return is_signed ? Int128{static_cast<std::make_signed_t<Unsigned>>(bits)} : Int128{bits};
}

/// False if the result does not fit. `right` is not zero in a division.
bool calculate(Kind kind, Int128 left, Int128 right, Int128& result) {
  if (kind == Kind::Add) return !__builtin_add_overflow(left, right, &result);
  if (kind == Kind::Subtract) return !__builtin_sub_overflow(left, right, &result);
  if (kind == Kind::Multiply) return !__builtin_mul_overflow(left, right, &result);
  if (right == -1) return calculate(Kind::Multiply, left, kind == Kind::Divide ? -1 : 0, result);
  result = kind == Kind::Divide ? left / right : left % right;
  return true;
}

bool calculate(Kind kind, const BigInteger& left, const BigInteger& right, BigInteger& result) {
  if (kind == Kind::Add) result = left + right;
  if (kind == Kind::Subtract) result = left - right;
  if (kind == Kind::Multiply) result = left * right;
  if (kind == Kind::Divide) result = left / right;
  if (kind == Kind::Remainder) result = left % right;
  return true;
}

}  // namespace

template <class Integer>
class Condition::Evaluation {
 public:
  Evaluation(const Condition& condition, const std::byte* arguments, const LaunchShape& shape)
      : nodes_(condition.nodes_), arguments_(arguments), shape_(reinterpret_cast<const std::byte*>(&shape)) {}

  /// Empty if `Integer` is too narrow to tell.
  std::optional<bool> holds() {
    const bool is_true = value(nodes_.back()) != 0;
    if (overflowed_) return std::nullopt;
    return is_true && !divided_by_zero_;
  }

  // Most nodes are leaves, and cost no call this way.
  [[gnu::always_inline]] Integer value(const Node& node) {
    if (node.kind == Kind::Number) return node.number;
    if (node.kind != Kind::Name) return operation(node);
    const std::byte* place = (node.in_shape ? shape_ : arguments_) + node.offset;
    if (node.size == 8) return load<std::uint64_t>(place, node.is_signed);
    if (node.size == 4) return load<std::uint32_t>(place, node.is_signed);
    return node.size == 2 ? load<std::uint16_t>(place, node.is_signed) : load<std::uint8_t>(place, node.is_signed);
  }

 private:
  static Integer truth(bool holds) { return holds ? 1 : 0; }

  Integer operation(const Node& node) {
    const Integer left = value(nodes_[node.left]);
    if (node.kind == Kind::Not) return truth(left == 0);
    if (node.kind == Kind::Negate) return arithmetic(Kind::Subtract, 0, left);
    if (node.kind == Kind::And && left == 0) return 0;
    if (node.kind == Kind::Or && left != 0) return 1;
    const Integer right = value(nodes_[node.right]);
    switch (node.kind) {
      case Kind::Less:
        return truth(left < right);
      case Kind::LessEqual:
        return truth(left <= right);
      case Kind::Greater:
        return truth(left > right);
      case Kind::GreaterEqual:
        return truth(left >= right);
      case Kind::Equal:
        return truth(left == right);
      case Kind::NotEqual:
        return truth(left != right);
      case Kind::And:
      case Kind::Or:
        return truth(right != 0);
      default:
        return arithmetic(node.kind, left, right);
    }
  }

  Integer arithmetic(Kind kind, const Integer& left, const Integer& right) {
    Integer result = 0;
    if ((kind == Kind::Divide || kind == Kind::Remainder) && right == 0) {
      divided_by_zero_ = true;
    } else if (!calculate(kind, left, right, result)) {
      overflowed_ = true;
    }
    return result;
  }

  std::span<const Node> nodes_;
  const std::byte* arguments_;
  const std::byte* shape_;
  bool overflowed_ = false;
  bool divided_by_zero_ = false;
};

bool is_launch_name(std::string_view name) { return offset_in_shape(name).has_value(); }

Condition::Condition(std::string_view text, std::span<const Scalar> scalars) { add(parse_expression(text), scalars); }

bool Condition::holds(const std::byte* arguments, const LaunchShape& shape) const {
  if (const auto answer = Evaluation<Int128>(*this, arguments, shape).holds()) return *answer;
  return *Evaluation<BigInteger>(*this, arguments, shape).holds();
}

std::string Condition::describe_values(const std::byte* arguments, const LaunchShape& shape) const {
  Evaluation<BigInteger> evaluation(*this, arguments, shape);
  std::string text;
  for (const auto& [name, node] : names_)
    text += (text.empty() ? "" : ", ") + name + " = " + evaluation.value(node).str();
  return text;
}

std::uint32_t Condition::add(const Expression& expression, std::span<const Scalar> scalars) {
  Node node{.kind = expression.kind, .number = expression.number};
  if (expression.kind == Kind::Name) {
    node = bind(expression.name, scalars);
    const auto is_this_name = [&](const auto& known) { return known.first == expression.name; };
    if (std::ranges::none_of(names_, is_this_name)) names_.emplace_back(expression.name, node);
  }
  if (!expression.operands.empty()) node.left = add(expression.operands[0], scalars);
  if (expression.operands.size() > 1) node.right = add(expression.operands[1], scalars);
  nodes_.push_back(node);
  return nodes_.size() - 1;
}

Condition::Node Condition::bind(const std::string& name, std::span<const Scalar> scalars) {
  const auto in_shape = offset_in_shape(name);
  const auto meanings = std::ranges::count(scalars, name, &Scalar::name) + (in_shape ? 1 : 0);
  if (meanings == 0)
    throw std::invalid_argument("'" + name + "' is neither an integer argument nor part of the launch");
  if (meanings > 1) throw std::invalid_argument("'" + name + "' has more than one meaning in the contract");
  if (in_shape) return {.kind = Kind::Name, .in_shape = true, .size = sizeof(std::uint32_t), .offset = *in_shape};

  const Scalar& scalar = *std::ranges::find(scalars, name, &Scalar::name);
  if (scalar.size != 1 && scalar.size != 2 && scalar.size != 4 && scalar.size != 8) {
    throw std::invalid_argument("'" + name + "' is not an integer of 1, 2, 4 or 8 bytes");
  }
  return {.kind = Kind::Name,
          .is_signed = scalar.is_signed,
          .size = static_cast<std::uint8_t>(scalar.size),
          .offset = scalar.offset};
}

}  // namespace oxide::manifest
