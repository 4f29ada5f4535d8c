// The small grammar of contracts, read over mathematical integers by the prover and the launcher alike.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace oxide::manifest {

/// The longest text that parses, in bytes, and the tallest tree.
inline constexpr std::size_t kMaxExpressionLength = 8192;
inline constexpr unsigned kMaxExpressionDepth = 256;

struct Expression {
  enum class Kind {
    Number,
    /// A `Scalar` of the kernel, or part of the launch: `blockDim.x`, `gridDim.y`, `clusterDim.z`, `shared_mem_bytes`.
    Name,
    Negate,
    Not,
    Add,
    Subtract,
    Multiply,
    /// As in C++, towards zero. A clause that divides by zero does not hold.
    Divide,
    Remainder,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    /// As in C++, the right operand counts only where the left one leaves the answer open.
    And,
    Or,
  };

  Kind kind = Kind::Number;
  std::uint64_t number = 0;
  std::string name;
  std::vector<Expression> operands;
};

/// Throws std::invalid_argument, naming the place and the cause.
Expression parse_expression(std::string_view text);

/// With no more parentheses than it takes to parse back to the same tree.
std::string to_string(const Expression& expression);

}  // namespace oxide::manifest
