// Helpers for inline PTX.
#pragma once

#include <oxide/device/markers.hpp>

namespace oxide::detail {

/// The text of an `asm` statement, joined at compile time from strings and numbers.
class Ptx {
 public:
  template <class... Parts>
  consteval explicit Ptx(Parts... parts) {
    (append(parts), ...);
  }

  constexpr const char* data() const { return text_; }
  constexpr std::size_t size() const { return size_; }

  constexpr void append(const char* part) {
    while (*part != '\0') text_[size_++] = *part++;
  }
  constexpr void append(std::size_t number) {
    if (number >= 10) append(number / 10);
    text_[size_++] = static_cast<char>('0' + number % 10);
  }

 private:
  char text_[1024]{};
  std::size_t size_ = 0;
};

/// The 32-bit address of an object in this block's shared memory.
OXIDE_INLINE std::uint32_t shared_address(const void* pointer) {
  return static_cast<std::uint32_t>(
      reinterpret_cast<std::uintptr_t>((const __attribute__((address_space(3))) void*)pointer));
}

}  // namespace oxide::detail
