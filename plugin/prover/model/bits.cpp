// Shifts and masks as multiplication, division and remainder.
#include <bit>

#include "prover/model/values.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;

constexpr unsigned kMaxRuns = 4;

unsigned width_of(Int non_negative) {
  return non_negative >> 64 != 0 ? 64 : std::bit_width(static_cast<std::uint64_t>(non_negative));
}

unsigned trailing_zeros(const Polynomial& value) {
  return std::countr_zero(static_cast<std::uint64_t>(gcd(value.content(), value.constant())));
}

}  // namespace

Integer Values::shift(const BinaryOperator& operation) {
  const Site site = site_of(operation);
  const unsigned bits = operation.getType()->getIntegerBitWidth();
  const Integer amount = exact(*operation.getOperand(1), false, site);
  const Formula is_defined = less(amount.value, bits);
  if (amount.range.high >= bits && !facts_.proves(site, is_defined, Effort::Quick) &&
      !assumptions_.require(site, is_defined, "the kernel shifts by it", true)) {
    return opaque(operation);
  }
  if (const auto reversed = reversed_bits(operation, amount.value)) return *reversed;
  // So that a shift by `q + 1` is twice a shift by `q`.
  const Int extra = amount.value.constant();
  const bool splits = extra > 0 && extra < bits && !amount.value.as_constant() &&
                      facts_.proves(site, at_most(extra, amount.value), Effort::Quick);
  const Integer factor = with_range(splits ? terms_.two_to_the(amount.value - extra, bits - 1) * power_of_two(extra)
                                           : terms_.two_to_the(amount.value, bits - 1));
  if (operation.getOpcode() == Instruction::Shl) {
    const Integer shifted = integer(*operation.getOperand(0));
    const bool is_small =
        all_of(shifted.value.terms(), [](const Term& term) { return magnitude(term.coefficient) < power_of_two(36); });
    if (!is_small || shifted.value.degree() + 1 >= Monomial::kMaxDegree) return opaque(operation);
    return with_range(shifted.value * factor.value, shifted.range * factor.range);
  }
  const Integer shifted = exact(*operation.getOperand(0), operation.getOpcode() == Instruction::AShr, site);
  return with_range(terms_.quotient(shifted.value, factor.value),
                    {floor_divide(std::min<Int>(shifted.range.low, 0), factor.range.low),
                     std::max<Int>(shifted.range.high, 0) / factor.range.low});
}

/// A run of ones is one digit of the value. The mask's sign stands for all the bits above it.
Polynomial Values::masked(const Polynomial& value, Int mask) {
  if (mask < 0) return value - masked(value, ~mask);
  Polynomial kept;
  for (auto rest = static_cast<std::uint64_t>(mask); rest != 0;) {
    const unsigned start = std::countr_zero(rest);
    const unsigned length = std::countr_one(rest >> start);
    kept = kept +
           terms_.remainder(terms_.quotient(value, power_of_two(start)), power_of_two(length)) * power_of_two(start);
    rest &= ~static_cast<std::uint64_t>(power_of_two(start + length) - 1);
  }
  return kept;
}

/// `a & b`, where the form of `b` gives it a simple one.
std::optional<Polynomial> Values::bits_in_common(const Integer& a, const Integer& b, unsigned bits, Site site) {
  const Interval type = Interval::of_type(bits, false);
  if (const auto constant = b.value.as_constant()) {
    const Int mask =
        terms_.remainder(*constant + power_of_two(bits - 1), power_of_two(bits)).constant() - power_of_two(bits - 1);
    const auto ones = static_cast<std::uint64_t>(mask < 0 ? ~mask : mask);
    if (static_cast<unsigned>(std::popcount(ones & ~(ones << 1))) > kMaxRuns) return std::nullopt;
    // `x & ~31` reads better as a multiple of a quotient than as a difference.
    return mask < 0 && is_power_of_two(-mask) ? terms_.quotient(a.value, -mask) * -mask : masked(a.value, mask);
  }
  if (b.range.low >= 0 && width_of(b.range.high) <= trailing_zeros(a.value)) return 0;
  for (const AtomId atom : a.value.atoms()) {
    const Polynomial unit = Polynomial::of(atom);
    if (terms_[atom].is_zero_or_power_of_two && a.value.divide(unit).second.is_zero() &&
        facts_.proves(site, at_most(0, b.value) && less(b.value, unit), Effort::Quick))
      return 0;
  }
  for (const bool is_mask : {true, false}) {
    const Polynomial unit = is_mask ? b.value + 1 : b.value;
    if (!terms_.is_zero_or_power_of_two(unit)) continue;
    if (!b.range.within({-1, type.high}) && !facts_.proves(site, at_most(b.value, type.high), Effort::Quick)) continue;
    const Polynomial value = fit(a, bits, false, site).value;
    return is_mask ? terms_.remainder(value, unit) : terms_.remainder(terms_.quotient(value, unit), 2) * unit;
  }
  return std::nullopt;
}

Integer Values::bitwise(const BinaryOperator& operation) {
  const Site site = site_of(operation);
  const unsigned bits = operation.getType()->getIntegerBitWidth();
  Integer a = integer(*operation.getOperand(0));
  Integer b = integer(*operation.getOperand(1));
  const bool is_natural = a.range.low >= 0 && b.range.low >= 0;
  const Interval either = is_natural && std::max(a.range.high, b.range.high) < power_of_two(64)
                              ? Interval{0, power_of_two(width_of(std::max(a.range.high, b.range.high))) - 1}
                              : Interval{};
  if (a.value.as_constant()) std::swap(a, b);
  auto common = bits_in_common(a, b, bits, site);
  if (!common) common = bits_in_common(b, a, bits, site);
  // Only a polynomial that needed no wrapping keeps the bounds that the operands give.
  const bool is_unwrapped =
      a.range.within(Interval::of_type(bits, false)) && b.range.within(Interval::of_type(bits, false));
  if (!common) {
    if (b.range.low < 0 || (a.range.low >= 0 && a.range.high < b.range.high)) std::swap(a, b);
    const unsigned low_bits = b.range.low >= 0 ? std::clamp(width_of(b.range.high), 1U, bits) : bits;
    if (operation.getOpcode() == Instruction::Xor) {
      const Int unit = power_of_two(std::min({trailing_zeros(a.value), trailing_zeros(b.value), low_bits - 1}));
      const Polynomial low = terms_.bitwise(AtomKind::BitXor, a.value.divide(unit).first, b.value.divide(unit).first,
                                            low_bits - width_of(unit) + 1) *
                             unit;
      return with_range(
          (low_bits < bits ? terms_.quotient(a.value, power_of_two(low_bits)) * power_of_two(low_bits) : 0) + low,
          is_unwrapped ? either : Interval{});
    }
    common = terms_.bitwise(AtomKind::BitAnd, a.value, b.value, low_bits);
  }
  if (operation.getOpcode() == Instruction::And) {
    if (is_unwrapped) return with_range(*common, {0, std::min(a.range.high, b.range.high)});
    const bool rounds_down = b.value.as_constant() && is_power_of_two(-b.range.low) && a.range.low >= 0 &&
                             magnitude(b.range.low) <= power_of_two(bits - 1);
    return with_range(*common, rounds_down ? Interval{0, a.range.high} : Interval{});
  }
  if (operation.getOpcode() == Instruction::Xor && b.value == -1) return with_range(-a.value - 1, -a.range + b.range);
  return with_range(a.value + b.value - *common * (operation.getOpcode() == Instruction::Or ? 1 : 2),
                    is_unwrapped ? either : Interval{});
}

}  // namespace oxide::prover
