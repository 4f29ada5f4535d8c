// A contract's clause, made ready to be tested at every launch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "manifest/expression.hpp"
#include "manifest/model.hpp"

namespace oxide::manifest {

struct LaunchShape {
  Extents grid{1, 1, 1};
  Extents block{1, 1, 1};
  Extents cluster{1, 1, 1};
  std::uint32_t shared_mem_bytes = 0;
};

/// Whether contracts use this name for a part of the launch, so that no `Scalar` can have it.
bool is_launch_name(std::string_view name);

class Condition {
 public:
  /// Throws std::invalid_argument if the text does not parse, or if a name has not exactly one meaning.
  Condition(std::string_view text, std::span<const Scalar> scalars);

  /// Exact for all values. It allocates only if an intermediate value needs more than 127 bits.
  bool holds(const std::byte* arguments, const LaunchShape& shape) const;

  /// The value of each name, for a message: "n = 3, a.len() = 2".
  std::string describe_values(const std::byte* arguments, const LaunchShape& shape) const;

 private:
  struct Node {
    Expression::Kind kind = Expression::Kind::Number;
    /// Where a name's value lies: in the `LaunchShape` or in the arguments.
    bool in_shape = false;
    bool is_signed = false;
    std::uint8_t size = 0;
    std::uint32_t offset = 0;
    std::uint32_t left = 0;
    std::uint32_t right = 0;
    std::uint64_t number = 0;
  };

  template <class Integer>
  class Evaluation;

  std::uint32_t add(const Expression& expression, std::span<const Scalar> scalars);
  static Node bind(const std::string& name, std::span<const Scalar> scalars);

  /// The root is last.
  std::vector<Node> nodes_;
  std::vector<std::pair<std::string, Node>> names_;
};

}  // namespace oxide::manifest
