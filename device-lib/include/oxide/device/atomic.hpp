// Atomic values. They are PTX because Clang's own atomic builtins lose their scope and ordering on this target.
#pragma once

#include <oxide/device/ptx.hpp>
#include <oxide/device/traits.hpp>
#include <oxide/parameters.hpp>

namespace oxide::inline atomic {

enum class AtomicOrdering { Relaxed, Acquire, Release, AcqRel, SeqCst };

template <class T>
struct CompareExchangeResult {
  T previous;
  bool exchanged;

  OXIDE_INLINE explicit operator bool() const { return exchanged; }
};

/// Has the layout of `T`, so a `Slice` of them lies over a host buffer of `T`.
template <class T, AtomicScope Scope>
class OXIDE_MARK("atomic") Atomic {
  static constexpr bool kInteger = __is_integral(T);
  static_assert((kInteger && (sizeof(T) == 4 || sizeof(T) == 8)) || detail::OneOf<T, float, double, f16, bf16>,
                "make atomics of 32-bit or 64-bit integers, or of floats");
  using enum AtomicOrdering;
  using Bits = detail::BitsOf<T>;
  using Ptx = detail::Ptx;

 public:
  Atomic() = default;
  constexpr Atomic(T value) : value_(value) {}
  Atomic(const Atomic&) = delete;
  Atomic& operator=(const Atomic&) = delete;

  OXIDE_INLINE T load(AtomicOrdering ordering = SeqCst) const {
    if (ordering == SeqCst) fence_before(ordering);
    Bits bits;
    asm volatile((Ptx("ld.relaxed", kScope, ".b", kWidth, " %0, [%1];"))
                 : (Ptx("=", kRegister))(bits)
                 : "l"(&value_)
                 : "memory");
    fence_after(ordering);
    return __builtin_bit_cast(T, bits);
  }

  OXIDE_INLINE void store(T value, AtomicOrdering ordering = SeqCst) {
    fence_before(ordering);
    asm volatile((Ptx("st.relaxed", kScope, ".b", kWidth, " [%0], %1;"))
                 :
                 : "l"(&value_), (Ptx(kRegister))(__builtin_bit_cast(Bits, value))
                 : "memory");
  }

  /// Stores `desired` if the value has the bits of `expected`.
  OXIDE_INLINE CompareExchangeResult<T> compare_exchange(T expected, T desired, AtomicOrdering success = SeqCst,
                                                         AtomicOrdering failure = Relaxed) {
    fence_before(failure == SeqCst ? SeqCst : success);
    const auto wanted = __builtin_bit_cast(Bits, expected);
    Bits previous;
    asm volatile((Ptx("atom.relaxed", kScope, ".cas.b", kWidth, " %0, [%1], %2, %3;"))
                 : (Ptx("=", kRegister))(previous)
                 : "l"(&value_), (Ptx(kRegister))(wanted), (Ptx(kRegister))(__builtin_bit_cast(Bits, desired))
                 : "memory");
    fence_after(failure == Relaxed ? success : failure);
    return {__builtin_bit_cast(T, previous), previous == wanted};
  }

  // Each returns the value that it replaced.
  OXIDE_INLINE T exchange(T value, AtomicOrdering ordering = SeqCst) { return update<kExchange>(value, ordering); }
  OXIDE_INLINE T fetch_add(T value, AtomicOrdering ordering = SeqCst) { return update<kAdd>(value, ordering); }
  OXIDE_INLINE T fetch_sub(T value, AtomicOrdering ordering = SeqCst) {
    using Wrapping = detail::Choose<kInteger, Bits, T>;
    return fetch_add(static_cast<T>(-static_cast<Wrapping>(value)), ordering);
  }
  OXIDE_INLINE T fetch_min(T value, AtomicOrdering ordering = SeqCst) { return update<kMin>(value, ordering); }
  OXIDE_INLINE T fetch_max(T value, AtomicOrdering ordering = SeqCst) { return update<kMax>(value, ordering); }
  OXIDE_INLINE T fetch_and(T value, AtomicOrdering ordering = SeqCst) { return update<kAnd>(value, ordering); }
  OXIDE_INLINE T fetch_or(T value, AtomicOrdering ordering = SeqCst) { return update<kOr>(value, ordering); }
  OXIDE_INLINE T fetch_xor(T value, AtomicOrdering ordering = SeqCst) { return update<kXor>(value, ordering); }

 private:
  enum Update { kAdd, kMin, kMax, kExchange, kAnd, kOr, kXor };
  static constexpr const char* kUpdateNames[] = {".add", ".min", ".max", ".exch", ".and", ".or", ".xor"};
  static constexpr const char* kScope = Scope == AtomicScope::Block    ? ".cta"
                                        : Scope == AtomicScope::Device ? ".gpu"
                                                                       : ".sys";
  static constexpr const char* kRegister = sizeof(T) == 2 ? "h" : sizeof(T) == 4 ? "r" : "l";
  static constexpr std::size_t kWidth = sizeof(T) * 8;

  static consteval const char* operand_type(Update update) {
    if (update >= kExchange) return ".b";
    if (kInteger) return __is_signed(T) && update != kAdd ? ".s" : ".u";
    return __is_same(T, f16) ? ".noftz.f" : __is_same(T, bf16) ? ".noftz.bf" : ".f";
  }

  static consteval bool has_instruction(Update update) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 900
    if (__is_same(T, bf16)) return false;
#endif
    return kInteger || update == kAdd || (update == kExchange && sizeof(T) > 2);
  }

  template <Update Kind>
  OXIDE_INLINE T update(T value, AtomicOrdering ordering) {
    static_assert(kInteger || Kind < kAnd, "use bitwise operations only on atomic integers");
    fence_before(ordering);
    const T previous = update_relaxed<Kind>(value);
    fence_after(ordering);
    return previous;
  }

  template <Update Kind>
  OXIDE_INLINE T update_relaxed(T value) {
    if constexpr (Kind == kAdd && Scope == AtomicScope::Device) {
      // What the builtin emits is just this case, and it finds the address space, which makes it faster.
      return __atomic_fetch_add(&value_, value, __ATOMIC_RELAXED);
    } else if constexpr (has_instruction(Kind)) {
      Bits previous;
      asm volatile((Ptx("atom.relaxed", kScope, kUpdateNames[Kind], operand_type(Kind), kWidth, " %0, [%1], %2;"))
                   : (Ptx("=", kRegister))(previous)
                   : "l"(&value_), (Ptx(kRegister))(__builtin_bit_cast(Bits, value))
                   : "memory");
      return __builtin_bit_cast(T, previous);
    } else {
      for (T seen = load(Relaxed);;) {
        T desired = value;
        if constexpr (Kind == kAdd) desired += seen;
        if constexpr (Kind == kMin) desired = __builtin_elementwise_minnum(seen, value);
        if constexpr (Kind == kMax) desired = __builtin_elementwise_maxnum(seen, value);
        const auto result = compare_exchange(seen, desired, Relaxed);
        if (result) return seen;
        seen = result.previous;
      }
    }
  }

  OXIDE_INLINE static void fence_before(AtomicOrdering ordering) {
    if (ordering == SeqCst) asm volatile((Ptx("fence.sc", kScope, ";")) : : : "memory");
    if (ordering == Release || ordering == AcqRel) fence_acquire_release();
  }
  OXIDE_INLINE static void fence_after(AtomicOrdering ordering) {
    if (ordering != Relaxed && ordering != Release) fence_acquire_release();
  }
  OXIDE_INLINE static void fence_acquire_release() { asm volatile((Ptx("fence.acq_rel", kScope, ";")) : : : "memory"); }

  T value_;
};

#define OXIDE_ATOMIC_ALIASES(Scope)                      \
  template <class T>                                     \
  using Scope##Atomic = Atomic<T, AtomicScope::Scope>;   \
  using Scope##AtomicU32 = Scope##Atomic<std::uint32_t>; \
  using Scope##AtomicI32 = Scope##Atomic<std::int32_t>;  \
  using Scope##AtomicU64 = Scope##Atomic<std::uint64_t>; \
  using Scope##AtomicI64 = Scope##Atomic<std::int64_t>;  \
  using Scope##AtomicF32 = Scope##Atomic<float>;         \
  using Scope##AtomicF64 = Scope##Atomic<double>;
OXIDE_ATOMIC_ALIASES(Block)
OXIDE_ATOMIC_ALIASES(Device)
OXIDE_ATOMIC_ALIASES(System)
#undef OXIDE_ATOMIC_ALIASES

}  // namespace oxide::inline atomic
