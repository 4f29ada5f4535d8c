#include "cpu/rounding.hpp"

#include <bit>
#include <cfenv>
#include <cmath>

namespace oxide::cpu {
namespace {

/// The values are volatile, so that the compiler keeps the arithmetic between the changes of the rounding mode.
template <class Real, class Bits>
std::uint64_t evaluate(Rounded operation, const std::array<std::uint64_t, 3>& operands) {
  const auto real = [&](int index) { return std::bit_cast<Real>(static_cast<Bits>(operands[index])); };
  const volatile Real a = real(0), b = real(1), c = real(2);
  const volatile Real result = operation == Rounded::Divide       ? a / b
                               : operation == Rounded::SquareRoot ? std::sqrt(a)
                                                                  : std::fma(a, b, c);
  return std::bit_cast<Bits>(Real{result});
}

}  // namespace

std::uint64_t round(Rounded operation, Rounding direction, bool is_double,
                    const std::array<std::uint64_t, 3>& operands) {
  constexpr std::array kModes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  const int previous = std::fegetround();
  std::fesetround(kModes[static_cast<std::size_t>(direction)]);
  const std::uint64_t result = is_double ? evaluate<double, std::uint64_t>(operation, operands)
                                         : evaluate<float, std::uint32_t>(operation, operands);
  std::fesetround(previous);
  return result;
}

}  // namespace oxide::cpu
