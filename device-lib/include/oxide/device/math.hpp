// Mathematical functions, from libdevice. Each takes `float` or `double`; `f16` and `bf16` are computed as `float`.
#pragma once

#include <oxide/device/traits.hpp>

#define OXIDE_LIBDEVICE_1(name)                                     \
  extern "C" __attribute__((device)) float __nv_##name##f(float);   \
  extern "C" __attribute__((device)) double __nv_##name(double);    \
  namespace oxide::math {                                           \
  OXIDE_INLINE float name(float x) { return __nv_##name##f(x); }    \
  OXIDE_INLINE float name##f(float x) { return __nv_##name##f(x); } \
  template <detail::OneOf<double> T>                                \
  OXIDE_INLINE double name(T x) {                                   \
    return __nv_##name(x);                                          \
  }                                                                 \
  }

#define OXIDE_LIBDEVICE_2(name)                                                 \
  extern "C" __attribute__((device)) float __nv_##name##f(float, float);        \
  extern "C" __attribute__((device)) double __nv_##name(double, double);        \
  namespace oxide::math {                                                       \
  OXIDE_INLINE float name(float x, float y) { return __nv_##name##f(x, y); }    \
  OXIDE_INLINE float name##f(float x, float y) { return __nv_##name##f(x, y); } \
  template <detail::OneOf<double> T>                                            \
  OXIDE_INLINE double name(T x, detail::Exactly<T> y) {                         \
    return __nv_##name(x, y);                                                   \
  }                                                                             \
  }

#define OXIDE_LIBDEVICE_FAST(name)                                           \
  extern "C" __attribute__((device)) float __nv_fast_##name##f(float);       \
  namespace oxide::math {                                                    \
  OXIDE_INLINE float fast_##name(float x) { return __nv_fast_##name##f(x); } \
  }

// clang-format off
OXIDE_LIBDEVICE_1(sqrt)  OXIDE_LIBDEVICE_1(rsqrt) OXIDE_LIBDEVICE_1(cbrt)
OXIDE_LIBDEVICE_1(exp)   OXIDE_LIBDEVICE_1(exp2)  OXIDE_LIBDEVICE_1(exp10) OXIDE_LIBDEVICE_1(expm1)
OXIDE_LIBDEVICE_1(log)   OXIDE_LIBDEVICE_1(log2)  OXIDE_LIBDEVICE_1(log10) OXIDE_LIBDEVICE_1(log1p)
OXIDE_LIBDEVICE_1(sin)   OXIDE_LIBDEVICE_1(cos)   OXIDE_LIBDEVICE_1(tan)
OXIDE_LIBDEVICE_1(asin)  OXIDE_LIBDEVICE_1(acos)  OXIDE_LIBDEVICE_1(atan)
OXIDE_LIBDEVICE_1(sinh)  OXIDE_LIBDEVICE_1(cosh)  OXIDE_LIBDEVICE_1(tanh)
OXIDE_LIBDEVICE_1(asinh) OXIDE_LIBDEVICE_1(acosh) OXIDE_LIBDEVICE_1(atanh)
OXIDE_LIBDEVICE_1(erf)   OXIDE_LIBDEVICE_1(erfc)  OXIDE_LIBDEVICE_1(tgamma) OXIDE_LIBDEVICE_1(lgamma)
OXIDE_LIBDEVICE_1(floor) OXIDE_LIBDEVICE_1(ceil)  OXIDE_LIBDEVICE_1(trunc)
OXIDE_LIBDEVICE_1(round) OXIDE_LIBDEVICE_1(rint)  OXIDE_LIBDEVICE_1(fabs)
OXIDE_LIBDEVICE_2(pow)   OXIDE_LIBDEVICE_2(atan2) OXIDE_LIBDEVICE_2(hypot) OXIDE_LIBDEVICE_2(fmod)
OXIDE_LIBDEVICE_2(fmin)  OXIDE_LIBDEVICE_2(fmax)  OXIDE_LIBDEVICE_2(copysign)
OXIDE_LIBDEVICE_FAST(exp) OXIDE_LIBDEVICE_FAST(exp10) OXIDE_LIBDEVICE_FAST(log) OXIDE_LIBDEVICE_FAST(log2)
OXIDE_LIBDEVICE_FAST(sin) OXIDE_LIBDEVICE_FAST(cos)   OXIDE_LIBDEVICE_FAST(tan) OXIDE_LIBDEVICE_FAST(log10)
extern "C" __attribute__((device)) float __nv_fast_powf(float, float);
// clang-format on
extern "C" __attribute__((device)) float __nv_fast_fdividef(float, float);

#undef OXIDE_LIBDEVICE_1
#undef OXIDE_LIBDEVICE_2
#undef OXIDE_LIBDEVICE_FAST

namespace oxide::math {

inline constexpr float kInfinity = __builtin_inff();

OXIDE_INLINE float fast_pow(float x, float y) { return __nv_fast_powf(x, y); }
OXIDE_INLINE float fast_divide(float x, float y) { return __nv_fast_fdividef(x, y); }
OXIDE_INLINE float fast_exp2(float x) { return __nvvm_ex2_approx_ftz_f(x); }
OXIDE_INLINE float fast_rsqrt(float x) { return __nvvm_rsqrt_approx_ftz_f(x); }
OXIDE_INLINE float fast_tanh(float x) {
  float result;
  asm("tanh.approx.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}

/// `x * y + z`, rounded once.
template <class T>
OXIDE_INLINE T fma(T x, detail::Exactly<T> y, detail::Exactly<T> z) {
  return __builtin_elementwise_fma(x, y, z);
}

/// Of floats, the one that is a number if the other is not.
template <class T, class Other>
OXIDE_INLINE auto min(T x, Other y) {
  using Common = decltype(x + y);
  if constexpr (__is_integral(Common)) {
    return __builtin_elementwise_min(static_cast<Common>(x), static_cast<Common>(y));
  } else {
    return __builtin_elementwise_minnum(static_cast<Common>(x), static_cast<Common>(y));
  }
}
template <class T, class Other>
OXIDE_INLINE auto max(T x, Other y) {
  using Common = decltype(x + y);
  if constexpr (__is_integral(Common)) {
    return __builtin_elementwise_max(static_cast<Common>(x), static_cast<Common>(y));
  } else {
    return __builtin_elementwise_maxnum(static_cast<Common>(x), static_cast<Common>(y));
  }
}
template <class T>
OXIDE_INLINE T clamp(T x, detail::Exactly<T> low, detail::Exactly<T> high) {
  return min(max(x, low), high);
}
template <class T>
OXIDE_INLINE T abs(T x) {
  return __builtin_elementwise_abs(x);
}

template <class T>
OXIDE_INLINE bool isnan(T x) {
  return __builtin_isnan(x);
}
template <class T>
OXIDE_INLINE bool isinf(T x) {
  return __builtin_isinf(x);
}
template <class T>
OXIDE_INLINE bool isfinite(T x) {
  return __builtin_isfinite(x);
}

}  // namespace oxide::math
