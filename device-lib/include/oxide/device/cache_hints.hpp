// Loads and stores that tell the caches how the data will be used.
#pragma once

#include <oxide/device/ptx.hpp>
#include <oxide/device/traits.hpp>

namespace oxide::detail {

enum class LoadHint { Streaming, ReadOnly };

template <class T>
concept OneAccess = __is_trivially_copyable(T) && alignof(T) == sizeof(T) && sizeof(T) <= 16;

template <LoadHint Hint, OneAccess T>
OXIDE_INLINE T load_with_hint(const T& source) {
  // The read-only path exists for global memory alone.
  if (Hint == LoadHint::ReadOnly && !__nvvm_isspacep_global(&source)) return source;

  using Space = Choose<Hint == LoadHint::Streaming, const void*, const __attribute__((address_space(1))) void*>;
  const auto address = (Space)&source;
  constexpr const char* kLoad = Hint == LoadHint::Streaming ? "ld.cs" : "ld.global.nc";
  if constexpr (sizeof(T) == 16) {
    CuSimd<std::uint32_t, 4> bits;
    asm volatile((Ptx(kLoad, ".v4.b32 {%0, %1, %2, %3}, [%4];"))
                 : "=r"(bits.lanes[0]), "=r"(bits.lanes[1]), "=r"(bits.lanes[2]), "=r"(bits.lanes[3])
                 : "l"(address)
                 : "memory");
    return __builtin_bit_cast(T, bits);
  } else {
    Choose<sizeof(T) == 8, std::uint64_t, std::uint32_t> bits;
    asm volatile((Ptx(kLoad, ".b", sizeof(T) * 8, " %0, [%1];"))
                 : (Ptx(sizeof(T) == 8 ? "=l" : "=r"))(bits)
                 : "l"(address)
                 : "memory");
    return __builtin_bit_cast(T, static_cast<BitsOf<T>>(bits));
  }
}

template <OneAccess T>
OXIDE_INLINE void store_streaming(T& destination, T value) {
  if constexpr (sizeof(T) == 16) {
    using Words = CuSimd<std::uint32_t, 4>;
    const auto bits = __builtin_bit_cast(Words, value);
    asm volatile("st.cs.v4.b32 [%0], {%1, %2, %3, %4};"
                 :
                 : "l"(&destination), "r"(bits.lanes[0]), "r"(bits.lanes[1]), "r"(bits.lanes[2]), "r"(bits.lanes[3])
                 : "memory");
  } else {
    const Choose<sizeof(T) == 8, std::uint64_t, std::uint32_t> bits = __builtin_bit_cast(BitsOf<T>, value);
    asm volatile((Ptx("st.cs.b", sizeof(T) * 8, " [%0], %1;"))
                 :
                 : "l"(&destination), (Ptx(sizeof(T) == 8 ? "l" : "r"))(bits)
                 : "memory");
  }
}

}  // namespace oxide::detail
