// Helpers for inline PTX.
#pragma once

#include <oxide/device/markers.hpp>

// An `asm` statement cannot take a pack, so one with many registers always has 128 and names only those it needs.
#define OXIDE_REPEAT_4(f, i) f(i), f((i) + 1), f((i) + 2), f((i) + 3)
#define OXIDE_REPEAT_16(f, i) \
  OXIDE_REPEAT_4(f, i), OXIDE_REPEAT_4(f, (i) + 4), OXIDE_REPEAT_4(f, (i) + 8), OXIDE_REPEAT_4(f, (i) + 12)
#define OXIDE_REPEAT_64(f, i) \
  OXIDE_REPEAT_16(f, i), OXIDE_REPEAT_16(f, (i) + 16), OXIDE_REPEAT_16(f, (i) + 32), OXIDE_REPEAT_16(f, (i) + 48)
#define OXIDE_REPEAT_128(f) OXIDE_REPEAT_64(f, 0), OXIDE_REPEAT_64(f, 64)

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
