// Helpers for inline PTX.
#pragma once

#include <oxide/device/markers.hpp>

// An `asm` statement cannot take a pack, so one with many registers always has 128 and names only those it needs.
// NOLINTBEGIN(bugprone-macro-parentheses): a constraint cannot be parenthesised.
#define OXIDE_TEN_OPERANDS(c, r, tens)                                                                     \
  c(r[tens##0]), c(r[tens##1]), c(r[tens##2]), c(r[tens##3]), c(r[tens##4]), c(r[tens##5]), c(r[tens##6]), \
      c(r[tens##7]), c(r[tens##8]), c(r[tens##9])
#define OXIDE_128_OPERANDS(c, r)                                                                                     \
  OXIDE_TEN_OPERANDS(c, r, ), OXIDE_TEN_OPERANDS(c, r, 1), OXIDE_TEN_OPERANDS(c, r, 2), OXIDE_TEN_OPERANDS(c, r, 3), \
      OXIDE_TEN_OPERANDS(c, r, 4), OXIDE_TEN_OPERANDS(c, r, 5), OXIDE_TEN_OPERANDS(c, r, 6),                         \
      OXIDE_TEN_OPERANDS(c, r, 7), OXIDE_TEN_OPERANDS(c, r, 8), OXIDE_TEN_OPERANDS(c, r, 9),                         \
      OXIDE_TEN_OPERANDS(c, r, 10), OXIDE_TEN_OPERANDS(c, r, 11), c(r[120]), c(r[121]), c(r[122]), c(r[123]),        \
      c(r[124]), c(r[125]), c(r[126]), c(r[127])
// NOLINTEND(bugprone-macro-parentheses)

namespace oxide::detail {

/// The list `{%0, %1, ...}`.
struct Operands {
  std::size_t count;
};

/// The text of an `asm` statement, joined at compile time from strings and numbers.
class Ptx {
 public:
  template <class... Parts>
  consteval explicit Ptx(Parts... parts) {
    (append(parts), ...);
  }

  constexpr const char* data() const { return text_; }
  constexpr std::size_t size() const { return size_; }

 private:
  constexpr void append(Operands operands) {
    for (std::size_t i = 0; i < operands.count; ++i) {
      append(i == 0 ? "{%" : ", %");
      append(i);
    }
    append("}");
  }
  constexpr void append(const char* part) {
    while (*part != '\0') text_[size_++] = *part++;
  }
  constexpr void append(std::size_t number) {
    if (number >= 10) append(number / 10);
    text_[size_++] = static_cast<char>('0' + number % 10);
  }

  char text_[1280]{};
  std::size_t size_ = 0;
};

/// The 32-bit address of an object in this block's shared memory.
OXIDE_INLINE std::uint32_t shared_address(const void* pointer) {
  return static_cast<std::uint32_t>(
      reinterpret_cast<std::uintptr_t>((const __attribute__((address_space(3))) void*)pointer));
}

}  // namespace oxide::detail
