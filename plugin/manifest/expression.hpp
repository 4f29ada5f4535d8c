// The small grammar of contracts, read over mathematical integers by the prover and the launcher alike.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace oxide::manifest {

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

std::string to_string(const Expression& expression);

}  // namespace oxide::manifest
