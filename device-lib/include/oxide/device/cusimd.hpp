// Lane-by-lane arithmetic on `CuSimd`. Pairs of `f16` or `bf16` share one instruction.
#pragma once

#include <oxide/device/traits.hpp>

namespace oxide {
namespace detail {

template <class T, std::size_t Lanes>
OXIDE_INLINE NativeVector<T, Lanes> to_native(const CuSimd<T, Lanes>& value) {
  using Native = NativeVector<T, Lanes>;
  return __builtin_bit_cast(Native, value);
}

}  // namespace detail

inline namespace cusimd {

#define OXIDE_SIMD_OPERATOR(op)                                                           \
  template <class T, std::size_t Lanes>                                                   \
  OXIDE_INLINE CuSimd<T, Lanes> operator op(CuSimd<T, Lanes> a, CuSimd<T, Lanes> b) {     \
    return __builtin_bit_cast(decltype(a), detail::to_native(a) op detail::to_native(b)); \
  }                                                                                       \
  template <class T, std::size_t Lanes>                                                   \
  OXIDE_INLINE CuSimd<T, Lanes> operator op(CuSimd<T, Lanes> a, detail::Exactly<T> b) {   \
    return __builtin_bit_cast(decltype(a), detail::to_native(a) op b);                    \
  }                                                                                       \
  template <class T, std::size_t Lanes>                                                   \
  OXIDE_INLINE CuSimd<T, Lanes> operator op(detail::Exactly<T> a, CuSimd<T, Lanes> b) {   \
    return __builtin_bit_cast(decltype(b), a op detail::to_native(b));                    \
  }                                                                                       \
  template <class T, std::size_t Lanes, class Operand>                                    \
  OXIDE_INLINE CuSimd<T, Lanes>& operator op## = (CuSimd<T, Lanes> & a, Operand b) {      \
    return a = a op b;                                                                    \
  }
OXIDE_SIMD_OPERATOR(+)
OXIDE_SIMD_OPERATOR(-)
OXIDE_SIMD_OPERATOR(*)
OXIDE_SIMD_OPERATOR(/)
#undef OXIDE_SIMD_OPERATOR

template <class T, std::size_t Lanes>
OXIDE_INLINE CuSimd<T, Lanes> operator-(CuSimd<T, Lanes> a) {
  return __builtin_bit_cast(decltype(a), -detail::to_native(a));
}

/// `a * b + c`, rounded once.
template <class T, std::size_t Lanes>
OXIDE_INLINE CuSimd<T, Lanes> fma(CuSimd<T, Lanes> a, CuSimd<T, Lanes> b, CuSimd<T, Lanes> c) {
  using detail::to_native;
  return __builtin_bit_cast(decltype(a), __builtin_elementwise_fma(to_native(a), to_native(b), to_native(c)));
}

/// Converts each lane to `To`.
template <class To, class T, std::size_t Lanes>
OXIDE_INLINE CuSimd<To, Lanes> convert(CuSimd<T, Lanes> value) {
  using Result = CuSimd<To, Lanes>;
  using Native = detail::NativeVector<To, Lanes>;
  return __builtin_bit_cast(Result, __builtin_convertvector(detail::to_native(value), Native));
}

}  // namespace cusimd
}  // namespace oxide
