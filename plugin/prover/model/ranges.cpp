// From a polynomial that is right modulo 2^bits to the number that the bits stand for.
#include "prover/model/values.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;

/// Arithmetic with a larger constant than this is a hash, which is meant to wrap.
constexpr Int kLargestIndexConstant = power_of_two(40);

std::string why(unsigned bits, bool is_signed, Site site) {
  const unsigned line =
      site.instruction->getDebugLoc()
          ? site.instruction->getDebugLoc().getInlinedAt() ? 0 : site.instruction->getDebugLoc().getLine()
          : 0;
  return std::string(is_signed ? "signed " : "unsigned ") + std::to_string(bits) + "-bit arithmetic" +
         (line != 0 ? " on line " + std::to_string(line) : "") + " must not overflow";
}

}  // namespace

std::optional<Integer> Values::try_fit(const Integer& integer, unsigned bits, bool is_signed, Site site, Hope hope) {
  const Interval type = Interval::of_type(bits, is_signed);
  const Int modulus = power_of_two(bits);
  if (integer.range.has_low() && integer.range.has_high()) {
    const Interval shift = Interval::exactly(-modulus * floor_divide(integer.range.low - type.low, modulus));
    if ((integer.range + shift).within(type)) return Integer{integer.value + shift.low, integer.range + shift};
  }
  const bool is_index = all_of(integer.value.terms(),
                               [](const Term& term) { return magnitude(term.coefficient) < kLargestIndexConstant; });
  const bool never_overflows = kernel_.is_plain() && bits == 64 && is_index;
  const bool fits_below = integer.range.low >= type.low || (never_overflows && is_signed) ||
                          facts_.proves(site, at_most(type.low, integer.value), Effort::Quick);
  const auto assume = [&](const Polynomial& value, Int limit, Hope firm) {
    return hope != Hope::None && assumptions_.bound(site, value, limit, why(bits, is_signed, site), hope < firm);
  };
  if (!fits_below && !assume(-integer.value, -type.low, Hope::Firm)) return std::nullopt;
  const bool fits_above = integer.range.high <= type.high || never_overflows ||
                          facts_.proves(site, at_most(integer.value, type.high), Effort::Quick);
  if (!fits_above && !assume(integer.value, type.high, Hope::Likely)) return std::nullopt;
  return Integer{integer.value, integer.range.meet(type).is_empty() ? type : integer.range.meet(type)};
}

Integer Values::wrap(const Integer& integer, unsigned bits, bool is_signed) {
  const Interval type = Interval::of_type(bits, is_signed);
  const Int modulus = power_of_two(bits);
  if (integer.range.within({type.low - modulus, type.high})) {
    return {terms_.choice(less(integer.value, type.low), integer.value + modulus, integer.value), type};
  }
  if (integer.range.within({type.low, type.high + modulus})) {
    return {terms_.choice(less(type.high, integer.value), integer.value - modulus, integer.value), type};
  }
  return {terms_.remainder(integer.value - type.low, modulus) + type.low, type};
}

Integer Values::fit(const Integer& integer, unsigned bits, bool is_signed, Site site, Hope hope) {
  if (const auto fitted = try_fit(integer, bits, is_signed, site, hope)) return *fitted;
  // A negative number taken as unsigned is still one of two polynomials, if it fits as a signed one.
  const auto other = bits == 64 && !is_signed ? try_fit(integer, bits, true, site, hope) : std::nullopt;
  return wrap(other.value_or(integer), bits, is_signed);
}

const Integer* Values::reading(const Value& value, Interval type, Site site) const {
  const auto known = readings_.find(&value);
  if (known == readings_.end()) return nullptr;
  constexpr size_t kNewest = 8;
  for (const Reading& earlier : reverse(ArrayRef(known->second).take_back(kNewest))) {
    if (earlier.integer.range.within(type) &&
        (earlier.from == site.instruction || kernel_.control.dominators().dominates(earlier.from, site.instruction)))
      return &earlier.integer;
  }
  return nullptr;
}

Integer Values::exact(const Value& value, bool is_signed, Site site) {
  const unsigned bits = value.getType()->getIntegerBitWidth();
  if (bits > 64) throw TooComplex("it indexes with integers of more than 64 bits");
  if (const Integer* known = reading(value, Interval::of_type(bits, is_signed), site)) return *known;
  const Integer raw = integer(value);
  const Integer result = fit(raw, bits, is_signed, site, hope_for(value));
  // Where it wrapped, a later site may know better.
  if (result.value == raw.value && result.range != raw.range && !isa<Constant>(value))
    readings_[&value].push_back({site.instruction, result});
  return result;
}

Polynomial Values::offset_of_index(const Value& index, Site site) {
  if (index.getType()->getIntegerBitWidth() != 64) return exact(index, true, site).value;
  const Integer* known = reading(index, {}, site);
  return known ? known->value : integer(index).value;
}

Formula Values::pass_bounds_check(const Value& index, const Value& length, Site site) {
  Integer limit = exact(length, false, site);
  const Interval signed_type = Interval::of_type(64, true);
  if (limit.range.high > signed_type.high) limit = try_fit(limit, 64, true, site, Hope::None).value_or(limit);
  // A negative index fails the check, so it needs no wrapping.
  const Integer raw = integer(index);
  const auto as_signed = raw.range.low < 0 && limit.range.high <= signed_type.high
                             ? try_fit(raw, 64, true, site, hope_for(index))
                             : std::nullopt;
  const Integer position = as_signed ? *as_signed : exact(index, false, site);
  const Interval passed = position.range.meet({0, limit.range.high - 1});
  if (!isa<Constant>(index) && !passed.is_empty())
    readings_[&index].push_back({site.instruction, {position.value, passed}});
  const bool is_plainly_non_negative = terms_.range(position.value).low >= 0;
  return (is_plainly_non_negative ? true : at_most(0, position.value)) && less(position.value, limit.value);
}

}  // namespace oxide::prover
