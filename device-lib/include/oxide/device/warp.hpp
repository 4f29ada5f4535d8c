// Operations among the 32 lanes of a warp. A lane mask comes first; without one, all 32 lanes must take part.
#pragma once

#include <oxide/device/thread.hpp>
#include <oxide/device/traits.hpp>

namespace oxide {
namespace detail {

enum class Shuffle { Index, Butterfly, Up, Down };

/// Shuffles within aligned groups of `Width` lanes, one 32-bit word at a time.
template <Shuffle Mode, std::uint32_t Width = 32, class T>
OXIDE_INLINE T shuffle(std::uint32_t mask, T value, std::uint32_t operand) {
  static_assert(__is_trivially_copyable(T), "shuffle only trivially copyable values");
  if constexpr (sizeof(T) == 4) {
    constexpr int kClamp = (32 - Width) << 8 | (Mode == Shuffle::Up ? 0 : 31);
    int word = __builtin_bit_cast(int, value);
    if constexpr (Mode == Shuffle::Index) word = __nvvm_shfl_sync_idx_i32(mask, word, operand, kClamp);
    if constexpr (Mode == Shuffle::Butterfly) word = __nvvm_shfl_sync_bfly_i32(mask, word, operand, kClamp);
    if constexpr (Mode == Shuffle::Up) word = __nvvm_shfl_sync_up_i32(mask, word, operand, kClamp);
    if constexpr (Mode == Shuffle::Down) word = __nvvm_shfl_sync_down_i32(mask, word, operand, kClamp);
    return __builtin_bit_cast(T, word);
  } else {
    std::uint32_t words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof(T));
    for (std::uint32_t& word : words) word = shuffle<Mode, Width>(mask, word, operand);
    __builtin_memcpy(&value, words, sizeof(T));
    return value;
  }
}

}  // namespace detail

namespace warp {

inline constexpr std::uint32_t kSize = 32;
inline constexpr std::uint32_t kAllLanes = 0xffffffff;

OXIDE_INLINE std::uint32_t lane_id() { return __nvvm_read_ptx_sreg_laneid(); }
/// This warp's position in its block.
OXIDE_INLINE std::uint32_t warp_id() { return primitive::flat_thread_index() / kSize; }

/// Waits for the lanes and orders their memory accesses, which no other warp operation does.
OXIDE_INLINE void sync(std::uint32_t mask = kAllLanes) { __nvvm_bar_warp_sync(mask); }
OXIDE_INLINE void sync_mask(std::uint32_t mask) { sync(mask); }

// Each shuffle comes as `name(value, operand)`, `name(mask, value, operand)` and `name_sync(mask, value, operand)`.
#define OXIDE_SHUFFLE(name, mode)                                                  \
  template <class T>                                                               \
  OXIDE_INLINE T name(std::uint32_t mask, T value, std::uint32_t operand) {        \
    return detail::shuffle<detail::Shuffle::mode>(mask, value, operand);           \
  }                                                                                \
  template <class T>                                                               \
  OXIDE_INLINE T name(T value, std::uint32_t operand) {                            \
    return warp::name(kAllLanes, value, operand);                                  \
  }                                                                                \
  template <class T>                                                               \
  OXIDE_INLINE T name##_sync(std::uint32_t mask, T value, std::uint32_t operand) { \
    return warp::name(mask, value, operand);                                       \
  }
OXIDE_SHUFFLE(shuffle, Index)
OXIDE_SHUFFLE(shuffle_xor, Butterfly)
OXIDE_SHUFFLE(shuffle_up, Up)
OXIDE_SHUFFLE(shuffle_down, Down)
#undef OXIDE_SHUFFLE

OXIDE_INLINE bool all(std::uint32_t mask, bool predicate) { return __nvvm_vote_all_sync(mask, predicate); }
OXIDE_INLINE bool any(std::uint32_t mask, bool predicate) { return __nvvm_vote_any_sync(mask, predicate); }
/// The lanes whose predicate holds.
OXIDE_INLINE std::uint32_t ballot(std::uint32_t mask, bool predicate) {
  return __nvvm_vote_ballot_sync(mask, predicate);
}
/// How many lanes' predicate holds.
OXIDE_INLINE std::uint32_t popc(std::uint32_t mask, bool predicate) {
  return __builtin_popcount(ballot(mask, predicate));
}

/// The lanes whose value has the same bits as this lane's.
template <class T>
OXIDE_INLINE std::uint32_t match_any(std::uint32_t mask, T value) {
  const auto bits = __builtin_bit_cast(detail::BitsOf<T>, value);
  if constexpr (sizeof(T) == 8) {
    return __nvvm_match_any_sync_i64(mask, bits);
  } else {
    return __nvvm_match_any_sync_i32(mask, bits);
  }
}
/// `mask` if all of its lanes hold the same bits, and otherwise 0.
template <class T>
OXIDE_INLINE std::uint32_t match_all(std::uint32_t mask, T value) {
  return match_any(mask, value) == mask ? mask : 0;
}

// Each of those also comes as `name(value)` and `name_sync(mask, value)`.
#define OXIDE_VOTE(name)                                       \
  template <class T>                                           \
  OXIDE_INLINE auto name(T value) {                            \
    return warp::name(kAllLanes, value);                       \
  }                                                            \
  template <class T>                                           \
  OXIDE_INLINE auto name##_sync(std::uint32_t mask, T value) { \
    return warp::name(mask, value);                            \
  }
OXIDE_VOTE(all)
OXIDE_VOTE(any)
OXIDE_VOTE(ballot)
OXIDE_VOTE(popc)
OXIDE_VOTE(match_any)
OXIDE_VOTE(match_all)
#undef OXIDE_VOTE

}  // namespace warp
}  // namespace oxide
