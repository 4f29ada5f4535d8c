#include "prover/arithmetic/interval.hpp"

#include <cstdint>
#include <numeric>
#include <utility>

namespace oxide::prover {
namespace {

constexpr Int kInfinite = Interval::kInfinite;

Int saturating_product(Int a, Int b) {
  Int product = 0;
  if (__builtin_mul_overflow(a, b, &product)) return (a < 0) == (b < 0) ? kInfinite : -kInfinite;
  return std::clamp(product, -kInfinite, kInfinite);
}

/// Keeps a huge lower bound finite, and a huge upper bound infinite.
Interval widened(Int low, Int high) {
  return {std::clamp(low, -kInfinite, kInfinite - 1), std::clamp(high, 1 - kInfinite, kInfinite)};
}

}  // namespace

Int gcd(Int a, Int b) {
  a = magnitude(a);
  b = magnitude(b);
  while (b != 0 && (a | b) >> 64 != 0) a = std::exchange(b, a % b);
  return b == 0 ? a : std::gcd(static_cast<std::uint64_t>(a), static_cast<std::uint64_t>(b));
}

std::string to_string(Int value) {
  if (value < 0) return "-" + to_string(-value);
  return (value >= 10 ? to_string(value / 10) : "") + static_cast<char>('0' + value % 10);
}

Interval operator+(const Interval& a, const Interval& b) {
  return widened(a.has_low() && b.has_low() ? a.low + b.low : -kInfinite,
                 a.has_high() && b.has_high() ? a.high + b.high : kInfinite);
}

Interval operator*(const Interval& a, const Interval& b) {
  const auto [low, high] = std::minmax({saturating_product(a.low, b.low), saturating_product(a.low, b.high),
                                        saturating_product(a.high, b.low), saturating_product(a.high, b.high)});
  return widened(low, high);
}

}  // namespace oxide::prover
