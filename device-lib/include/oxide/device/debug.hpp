// Printing, assertions and clocks.
#pragma once

#include <oxide/device/traits.hpp>

namespace oxide {
namespace detail {

enum class FormatKind { Int, Long, Float, String, Pointer, Unsupported };

template <class T>
consteval FormatKind format_kind() {
  if (__is_integral(T) || __is_enum(T))
    return sizeof(T) <= 4 ? FormatKind::Int : sizeof(T) == 8 ? FormatKind::Long : FormatKind::Unsupported;
  if (OneOf<T, float, double, f16, bf16>) return FormatKind::Float;
  if (OneOf<T, const char*, char*>) return FormatKind::String;
  return __is_pointer(T) ? FormatKind::Pointer : FormatKind::Unsupported;
}

// Never defined: a faulty format calls one at compile time, and so its name is the message.
void gpu_printf_format_has_more_conversions_than_arguments();
void gpu_printf_format_has_fewer_conversions_than_arguments();
void gpu_printf_conversion_does_not_match_its_argument();
void gpu_printf_format_has_an_unsupported_conversion();

consteval bool contains(const char* set, char letter) {
  while (*set != '\0' && *set != letter) ++set;
  return *set != '\0';
}

/// Reads the conversion that follows a '%', and leaves `text` on its last letter.
consteval FormatKind read_conversion(const char*& text) {
  while (contains("#0- +.123456789", *text)) ++text;
  bool is_long = false;
  for (; contains("hl", *text); ++text) is_long = *text == 'l';
  if (contains("diouxXc", *text)) return is_long ? FormatKind::Long : FormatKind::Int;
  if (contains("eEfgGaA", *text)) return FormatKind::Float;
  if (*text == 's' && !is_long) return FormatKind::String;
  if (*text != 'p') gpu_printf_format_has_an_unsupported_conversion();
  return FormatKind::Pointer;
}

template <class... Args>
class Format {
 public:
  consteval Format(const char* text) : text_(text) {
    const FormatKind kinds[] = {format_kind<Args>()..., FormatKind::Unsupported};
    std::size_t used = 0;
    for (; *text != '\0'; ++text) {
      if (*text != '%') continue;
      ++text;
      if (*text == '%') continue;
      if (used == sizeof...(Args)) gpu_printf_format_has_more_conversions_than_arguments();
      if (read_conversion(text) != kinds[used++]) gpu_printf_conversion_does_not_match_its_argument();
    }
    if (used != sizeof...(Args)) gpu_printf_format_has_fewer_conversions_than_arguments();
  }

  OXIDE_INLINE const char* text() const { return text_; }

 private:
  const char* text_;
};

template <class T>
using Printed = Choose<format_kind<T>() == FormatKind::Float, double, T>;

}  // namespace detail

namespace debug {

/// `printf`, with a format that is checked against the arguments at compile time.
template <class... Args>
OXIDE_INLINE void gpu_printf(detail::Format<detail::Exactly<Args>...> format, Args... args) {
  static_assert(sizeof...(Args) <= 32, "give gpu_printf at most 32 arguments");
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wformat-security"
  __builtin_printf(format.text(), static_cast<detail::Printed<Args>>(args)...);
#pragma clang diagnostic pop
}

/// Stops the kernel unless the condition holds. The host gets a `DeviceError` with the line.
template <class Condition>
OXIDE_INLINE void gpu_assert(const Condition& condition) {
  primitive::check(static_cast<bool>(condition));
}

[[noreturn]] OXIDE_INLINE void trap() { __builtin_trap(); }
OXIDE_INLINE void breakpoint() { __builtin_debugtrap(); }

/// This multiprocessor's cycle counter.
OXIDE_INLINE std::uint64_t clock64() { return __nvvm_read_ptx_sreg_clock64(); }

template <unsigned Event>
OXIDE_INLINE void prof_trigger() {
  static_assert(Event < 16, "choose a profiler event from 0 to 15");
  asm volatile("pmevent %0;" : : "n"(Event));
}

}  // namespace debug

using debug::gpu_assert;
using debug::gpu_printf;

}  // namespace oxide
