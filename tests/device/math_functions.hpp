// The functions of oxide::math, each with the host expression that it must equal at (x, y).
#pragma once

// clang-format off
#define OXIDE_TEST_UNARY_FUNCTIONS(same, other) \
  same(sqrt) same(cbrt) same(exp) same(exp2) same(expm1) same(log) same(log2) same(log10) same(log1p) \
  same(sin) same(cos) same(tan) same(asin) same(acos) same(atan) same(sinh) same(cosh) same(tanh) \
  same(asinh) same(atanh) same(erf) same(erfc) same(tgamma) same(lgamma) \
  same(floor) same(ceil) same(trunc) same(round) same(rint) same(fabs) same(abs) \
  other(rsqrt(x), 1 / std::sqrt(x)) other(exp10(x), std::pow(10, x)) other(acosh(y), std::acosh(y))

#define OXIDE_TEST_OTHER_FUNCTIONS(other) \
  other(pow(x, y), std::pow(x, y)) other(atan2(x, y), std::atan2(x, y)) other(hypot(x, y), std::hypot(x, y)) \
  other(fmod(y, x), std::fmod(y, x)) other(fmin(x, y), x) other(fmax(x, y), y) other(copysign(x, -y), -x) \
  other(min(x, y), x) other(max(x, y), y) other(clamp(y, 0, 1), 1) other(fma(x, y, x), (x * y) + x) \
  other(max(x, (x - x) / (x - x)), x) other(min(-3, static_cast<int>(y)), -3) \
  other(isnan((x - x) / (x - x)), 1) other(isinf(y / (x - x)), 1) other(isfinite(x), 1) \
  other(truncf(y), 2) other(fmaxf(x, y), y) other(min(x, math::kInfinity), x) \
  other(fast_exp(x), std::exp(x)) other(fast_exp2(x), std::exp2(x)) other(fast_exp10(x), std::pow(10, x)) \
  other(fast_log(x), std::log(x)) other(fast_log2(x), std::log2(x)) other(fast_log10(x), std::log10(x)) \
  other(fast_sin(x), std::sin(x)) other(fast_cos(x), std::cos(x)) other(fast_tan(x), std::tan(x)) \
  other(fast_pow(x, y), std::pow(x, y)) other(fast_divide(x, y), x / y) \
  other(fast_rsqrt(x), 1 / std::sqrt(x)) other(fast_tanh(x), std::tanh(x))
// clang-format on
