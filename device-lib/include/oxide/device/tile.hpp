// Boxes of a tensor in shared memory, laid out as the copy engine and the tensor cores want them.
#pragma once

#include <oxide/device/ptx.hpp>
#include <oxide/device/traits.hpp>
#include <oxide/parameters.hpp>

namespace oxide {
namespace detail {

/// A swizzle repeats after eight rows, and works on absolute addresses.
template <class T, std::uint32_t... Box>
inline constexpr std::size_t kTileAlignment =
    TileShape<T, Box...>::kSwizzleBytes == 0 ? 128 : 8 * TileShape<T, Box...>::kSwizzleBytes;

}  // namespace detail

inline namespace tma {

/// One box of a `TmaDescriptor<T, Box...>`. Like a `SharedArray`, it is declared `static`.
template <class T, std::uint32_t... Box>
class OXIDE_MARK("shared") alignas(detail::kTileAlignment<T, Box...>) SharedTile {
 public:
  using Shape = detail::TileShape<T, Box...>;
  using Element = typename Shape::Element;

  SharedTile() = default;
  SharedTile(const SharedTile&) = delete;
  SharedTile& operator=(const SharedTile&) = delete;

  static constexpr std::size_t len() { return (Box * ...); }
  /// What a load of it adds to a barrier's count of bytes.
  static constexpr std::uint32_t bytes() { return Shape::kBytes; }

  /// Counts the elements in the tensor's order, whatever the swizzle.
  OXIDE_INLINE Element& operator[](std::size_t index) { return elements_[position(index)]; }
  OXIDE_INLINE const Element& operator[](std::size_t index) const { return elements_[position(index)]; }

  /// Takes the innermost index first.
  OXIDE_INLINE Element& operator()(decltype(std::size_t{Box})... indices) { return (*this)[flatten(indices...)]; }
  OXIDE_INLINE const Element& operator()(decltype(std::size_t{Box})... indices) const {
    return (*this)[flatten(indices...)];
  }

 private:
  OXIDE_INLINE static std::size_t flatten(decltype(std::size_t{Box})... indices) {
    std::size_t index = 0;
    std::size_t stride = 1;
    ((primitive::check_bounds(indices, Box), index += indices * stride, stride *= Box), ...);
    return index;
  }

  /// A swizzle flips the number of a 16-byte piece by the low bits of the number of its 128-byte line.
  OXIDE_INLINE static std::size_t position(std::size_t index) {
    primitive::check_bounds(index, len());
    if constexpr (Shape::kSwizzleBytes == 0) {
      return index;
    } else {
      constexpr std::size_t kPiece = 16 / sizeof(Element);
      return index ^ (index / (8 * kPiece) % (Shape::kSwizzleBytes / 16) * kPiece);
    }
  }

  Element elements_[(Box * ...)];
};

/// A tile that only the copy engine has written, so that tensor cores can read it with no proxy fence.
template <class Tile>
struct LoadedTile : Tile {
  LoadedTile() = delete;
};

}  // namespace tma

namespace detail {

template <class T>
inline constexpr bool kIsSharedTile = false;
template <class T, std::uint32_t... Box>
inline constexpr bool kIsSharedTile<SharedTile<T, Box...>> = true;

}  // namespace detail
}  // namespace oxide
