// 16-bit floats and short vectors, with one layout in kernels and in host code from any C++20 compiler.
#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __CUDA__
#include <oxide/device/markers.hpp>
#endif

namespace oxide {

#ifndef __CUDA__
namespace detail {

/// Stores a 16-bit IEEE float for host compilers that have no such type. Arithmetic on it is done in `float`.
template <int FractionBits>
class StoredFloat {
 public:
  StoredFloat() = default;
  constexpr StoredFloat(float value) : bits_(narrow(__builtin_bit_cast(std::uint32_t, value))) {}

  constexpr operator float() const {
    const std::uint32_t sign = std::uint32_t{bits_ & 0x8000U} << 16;
    const std::uint32_t magnitude = bits_ & 0x7fffU;
    if (magnitude >= kInfinity) return __builtin_bit_cast(float, sign | kWideInfinity | magnitude << kDropped);
    return __builtin_bit_cast(float, sign | magnitude << kDropped) * __builtin_bit_cast(float, (kRebias + 127) << 23);
  }

 private:
  static constexpr std::uint32_t kDropped = 23 - FractionBits;
  static constexpr std::uint32_t kRebias = 128 - (1U << (14 - FractionBits));
  static constexpr std::uint32_t kInfinity = 0x7fffU >> FractionBits << FractionBits;
  static constexpr std::uint32_t kWideInfinity = 0x7f800000;

  /// Rounds to nearest, with ties to even.
  static constexpr std::uint16_t narrow(std::uint32_t wide) {
    const std::uint32_t sign = wide >> 16 & 0x8000;
    const std::uint32_t magnitude = wide & 0x7fffffff;
    if (magnitude > kWideInfinity) return static_cast<std::uint16_t>(sign | 0x7fff);

    const std::uint32_t exponent = magnitude >> 23;
    std::uint32_t value = magnitude - (kRebias << 23);
    std::uint32_t shift = kDropped;
    if (exponent != 0 && exponent <= kRebias) {  // The result is subnormal.
      value = (magnitude & 0x7fffff) | 0x800000;
      shift += kRebias + 1 - exponent;
    }
    if (shift > 24 || (exponent == 0 && kRebias != 0)) return static_cast<std::uint16_t>(sign);
    const std::uint32_t rounded = (value + (1U << (shift - 1)) - 1 + (value >> shift & 1)) >> shift;
    return static_cast<std::uint16_t>(sign | (rounded < kInfinity ? rounded : kInfinity));
  }

  std::uint16_t bits_;
};

}  // namespace detail
#endif

inline namespace cusimd {

#ifdef __CUDA__
using f16 = _Float16;
using bf16 = __bf16;
#else
using f16 = detail::StoredFloat<10>;
using bf16 = detail::StoredFloat<7>;
#endif

/// `Lanes` values that move in one load or store, up to 16 bytes at a time.
template <class T, std::size_t Lanes>
struct alignas(sizeof(T) * Lanes < 16 ? sizeof(T) * Lanes : 16) CuSimd {
  static_assert(Lanes != 0 && (Lanes & (Lanes - 1)) == 0, "give CuSimd a lane count that is a power of two");

  T lanes[Lanes];

  static constexpr CuSimd splat(T value) {
    CuSimd result{};
    for (T& lane : result.lanes) lane = value;
    return result;
  }
  static constexpr std::size_t len() { return Lanes; }

  constexpr T& operator[](std::size_t lane) { return lanes[checked(lane)]; }
  constexpr const T& operator[](std::size_t lane) const { return lanes[checked(lane)]; }

  template <std::size_t Lane>
  constexpr T get() const {
    static_assert(Lane < Lanes, "this CuSimd has no such lane");
    return lanes[Lane];
  }
  constexpr T x() const { return get<0>(); }
  constexpr T y() const { return get<1>(); }
  constexpr T z() const { return get<2>(); }
  constexpr T w() const { return get<3>(); }

 private:
  static constexpr std::size_t checked(std::size_t lane) {
#ifdef __CUDA_ARCH__
    if (!__builtin_is_constant_evaluated()) primitive::check_bounds(lane, Lanes);
#endif
    return lane;
  }
};

using Float2 = CuSimd<float, 2>;
using Float4 = CuSimd<float, 4>;
using Half2 = CuSimd<f16, 2>;
using Bfloat2 = CuSimd<bf16, 2>;

}  // namespace cusimd
}  // namespace oxide
