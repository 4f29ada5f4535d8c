// The kernel parameter types that host code names too. Plain C++20: <oxide/device.hpp> completes them for kernels.
#pragma once

#include <cstddef>
#include <cstdint>

/// Tells the plugin what a class of the library is.
#ifdef __CUDA__
#define OXIDE_MARK(kind) [[clang::annotate("oxide::" kind)]]
#else
#define OXIDE_MARK(kind)
#endif

namespace oxide {

struct Index1D;

template <class T>
class Slice;
template <class T, class Space = Index1D>
class DisjointSlice;
template <class T, std::size_t Rank>
class MdSlice;
template <class T>
class Constant;

inline namespace atomic {

/// The threads among which an atomic operation is indivisible.
enum class AtomicScope { Block, Device, System };

template <class T, AtomicScope Scope>
class Atomic;

}  // namespace atomic

inline namespace tma {

/// As an element type, asks for tiles whose 16-byte pieces are permuted as tensor cores want them.
template <class T>
struct Swizzled {
  T element;
};

}  // namespace tma

namespace detail {

template <class T>
struct TileElement {
  using Type = T;
  static constexpr bool kSwizzled = false;
};
template <class T>
struct TileElement<Swizzled<T>> {
  using Type = T;
  static constexpr bool kSwizzled = true;
};
template <class T>
struct TileElement<const T> : TileElement<T> {};

/// What a tile in shared memory and the descriptor that fills it have in common.
template <class T, std::uint32_t... Box>
struct TileShape {
  using Element = typename TileElement<T>::Type;
  static constexpr std::uint32_t kRank = sizeof...(Box);
  static constexpr std::uint32_t kBox[] = {Box...};
  static constexpr std::uint32_t kRowBytes = kBox[0] * sizeof(Element);
  static constexpr std::uint32_t kBytes = (Box * ... * sizeof(Element));
  static constexpr std::uint32_t kSwizzleBytes = TileElement<T>::kSwizzled ? kRowBytes : 0;

  static_assert(kRank >= 1 && kRank <= 5, "give a box of one to five extents");
  static_assert(((Box >= 1 && Box <= 256) && ...), "give box extents from 1 to 256");
  static_assert(kRowBytes % 16 == 0, "make the first, innermost, box extent a multiple of 16 bytes");
  static_assert(kSwizzleBytes == 0 || kSwizzleBytes == 32 || kSwizzleBytes == 64 || kSwizzleBytes == 128,
                "make the first, innermost, extent of a swizzled box 32, 64 or 128 bytes");
};

}  // namespace detail

inline namespace tma {

/// A tensor in global memory that the copy engine moves one box at a time. The host builds it from a buffer.
/// `Box` and coordinates both run from the innermost dimension outwards. A `const T` tensor can only be loaded.
template <class T, std::uint32_t... Box>
class OXIDE_MARK("tma") alignas(64) TmaDescriptor : public detail::TileShape<T, Box...> {
  [[maybe_unused]] std::uint64_t opaque_[16];
};

}  // namespace tma
}  // namespace oxide
