// Ranges of mathematical integers.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>

namespace oxide::prover {

using Int = __int128;

/// Thrown at any of the prover's limits. They count steps and sizes, never time, so every machine gives one answer.
struct TooComplex : std::runtime_error {
  using std::runtime_error::runtime_error;
};

constexpr Int power_of_two(unsigned exponent) { return Int{1} << exponent; }
constexpr Int magnitude(Int value) { return value < 0 ? -value : value; }
constexpr bool is_power_of_two(Int value) { return value > 0 && (value & (value - 1)) == 0; }

/// Rounds down. The divisor is positive.
constexpr Int floor_divide(Int dividend, Int divisor) {
  if (divisor == 1) return dividend;
  const Int quotient = dividend / divisor;
  return quotient * divisor > dividend ? quotient - 1 : quotient;
}

Int gcd(Int a, Int b);
std::string to_string(Int value);

struct Interval {
  /// A bound of this size is no bound.
  static constexpr Int kInfinite = power_of_two(100);

  Int low = -kInfinite;
  Int high = kInfinite;

  static constexpr Interval exactly(Int value) { return {value, value}; }
  static constexpr Interval at_least(Int value) { return {value, kInfinite}; }
  static constexpr Interval of_type(unsigned bits, bool is_signed) {
    return is_signed ? Interval{-power_of_two(bits - 1), power_of_two(bits - 1) - 1}
                     : Interval{0, power_of_two(bits) - 1};
  }

  bool has_low() const { return low > -kInfinite; }
  bool has_high() const { return high < kInfinite; }
  bool is_empty() const { return low > high; }
  bool contains(Int value) const { return low <= value && value <= high; }
  bool within(const Interval& other) const { return other.low <= low && high <= other.high; }
  Interval meet(const Interval& other) const { return {std::max(low, other.low), std::min(high, other.high)}; }
  Interval hull(const Interval& other) const { return {std::min(low, other.low), std::max(high, other.high)}; }

  bool operator==(const Interval&) const = default;
};

Interval operator+(const Interval& a, const Interval& b);
Interval operator*(const Interval& a, const Interval& b);
inline Interval operator-(const Interval& a) { return {-a.high, -a.low}; }

}  // namespace oxide::prover
