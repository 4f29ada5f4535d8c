// Builds TMA descriptors.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <oxide/host/elements.hpp>
#include <oxide/parameters.hpp>
#include <span>
#include <type_traits>

namespace oxide {
namespace detail {

using DescriptorBytes = std::array<std::byte, 128>;

struct TensorShape {
  std::size_t element_size;
  bool is_writable;
  std::uint32_t swizzle_bytes;
  std::span<const std::uint32_t> box;
  std::span<const std::size_t> extents;
  /// In elements, from the second dimension on; 0 leaves no gap.
  std::span<const std::size_t> strides;
};

/// Launches accept the descriptor for as long as the result lives.
std::shared_ptr<const DescriptorBytes> describe_tensor(const Memory& memory, const TensorShape& shape);

}  // namespace detail

/// Owns a `TmaDescriptor<T, Box...>`, converts to it, and keeps its buffer alive.
template <class T, std::uint32_t... Box>
class TensorMap {
  using Descriptor = TmaDescriptor<T, Box...>;
  using Element = typename Descriptor::Element;

 public:
  /// `extents` run from the innermost dimension outwards, as `Box` does. `strides` count elements, start at the second
  /// dimension, and by default leave no gaps. Throws Error if the hardware cannot describe the tensor.
  TensorMap(const DeviceView<std::conditional_t<std::is_const_v<T>, const Element, Element>>& elements,
            const std::array<std::size_t, sizeof...(Box)>& extents,
            const std::array<std::size_t, sizeof...(Box) - 1>& strides = {})
      : bytes_(detail::describe_tensor(
            memory_of(elements),
            {sizeof(Element), !std::is_const_v<T>, Descriptor::kSwizzleBytes, Descriptor::kBox, extents, strides})) {}

  template <class Other>
    requires std::same_as<Other, T> || std::same_as<Other, const T>
  operator TmaDescriptor<Other, Box...>() const {
    using Wanted = TmaDescriptor<Other, Box...>;
    return __builtin_bit_cast(Wanted, *bytes_);
  }

 private:
  detail::Shared<const detail::DescriptorBytes> bytes_;
};

}  // namespace oxide
