// Typed groups of threads, with reductions and scans over them. Every thread of a group must make each call.
#pragma once

#include <oxide/device/grid.hpp>
#include <oxide/device/math.hpp>
#include <oxide/device/shared.hpp>
#include <oxide/device/warp.hpp>

namespace oxide::cooperative_groups {

/// `Lanes` neighbouring lanes of one warp.
template <std::uint32_t Lanes>
class WarpTile {
  static_assert(detail::is_power_of_two(Lanes) && Lanes <= warp::kSize, "give a tile 1, 2, 4, 8, 16 or 32 lanes");

 public:
  static constexpr std::uint32_t size() { return Lanes; }
  OXIDE_INLINE std::uint32_t thread_rank() const { return warp::lane_id() % Lanes; }
  /// This tile's position in its block.
  OXIDE_INLINE std::uint32_t meta_group_rank() const { return primitive::flat_thread_index() / Lanes; }

  OXIDE_INLINE void sync() const { warp::sync(mask()); }

  template <class T>
  OXIDE_INLINE T shuffle(T value, std::uint32_t rank) const {
    return detail::shuffle<detail::Shuffle::Index, Lanes>(mask(), value, rank);
  }
  template <class T>
  OXIDE_INLINE T shuffle_xor(T value, std::uint32_t rank_bits) const {
    return detail::shuffle<detail::Shuffle::Butterfly, Lanes>(mask(), value, rank_bits);
  }
  template <class T>
  OXIDE_INLINE T shuffle_up(T value, std::uint32_t distance) const {
    return detail::shuffle<detail::Shuffle::Up, Lanes>(mask(), value, distance);
  }
  template <class T>
  OXIDE_INLINE T shuffle_down(T value, std::uint32_t distance) const {
    return detail::shuffle<detail::Shuffle::Down, Lanes>(mask(), value, distance);
  }

  OXIDE_INLINE bool all(bool predicate) const { return warp::all(mask(), predicate); }
  OXIDE_INLINE bool any(bool predicate) const { return warp::any(mask(), predicate); }
  /// Bit 0 is the tile's first lane.
  OXIDE_INLINE std::uint32_t ballot(bool predicate) const { return warp::ballot(mask(), predicate) >> first_lane(); }

 private:
  OXIDE_INLINE static std::uint32_t first_lane() { return Lanes == warp::kSize ? 0 : warp::lane_id() & ~(Lanes - 1); }
  OXIDE_INLINE static std::uint32_t mask() { return warp::kAllLanes >> (warp::kSize - Lanes) << first_lane(); }
};

using Warp = WarpTile<warp::kSize>;

struct ThreadBlock {
  OXIDE_INLINE std::uint32_t size() const { return primitive::flat_block_size(); }
  OXIDE_INLINE std::uint32_t thread_rank() const { return primitive::flat_thread_index(); }
  OXIDE_INLINE void sync() const { thread::sync_threads(); }

  template <std::uint32_t Lanes>
  OXIDE_INLINE WarpTile<Lanes> tiled_partition() const {
    return {};
  }
};

struct Grid {
  OXIDE_INLINE void sync() const { grid::sync(); }
};

OXIDE_INLINE Warp this_warp() { return {}; }
OXIDE_INLINE ThreadBlock this_thread_block() { return {}; }
OXIDE_INLINE Grid this_grid() { return {}; }

template <std::uint32_t Lanes>
OXIDE_INLINE WarpTile<Lanes> tiled_partition(ThreadBlock block) {
  return block.tiled_partition<Lanes>();
}

// Operations. Any associative function of two values will do; a reduction needs it to be commutative too.
#define OXIDE_OPERATION(Name, result)           \
  struct Name {                                 \
    template <class T>                          \
    OXIDE_INLINE T operator()(T a, T b) const { \
      return static_cast<T>(result);            \
    }                                           \
  };
OXIDE_OPERATION(Sum, a + b)
OXIDE_OPERATION(Min, math::min(a, b))
OXIDE_OPERATION(Max, math::max(a, b))
OXIDE_OPERATION(BitAnd, (a & b))
OXIDE_OPERATION(BitOr, (a | b))
OXIDE_OPERATION(BitXor, (a ^ b))
#undef OXIDE_OPERATION

/// Gives every thread the result.
template <std::uint32_t Lanes, class T, class Operation = Sum>
OXIDE_INLINE T reduce(WarpTile<Lanes> tile, T value, Operation operation = {}) {
#pragma unroll
  for (std::uint32_t bit = Lanes / 2; bit > 0; bit /= 2) value = operation(value, tile.shuffle_xor(value, bit));
  return value;
}

template <std::uint32_t Lanes, class T, class Operation = Sum>
OXIDE_INLINE T inclusive_scan(WarpTile<Lanes> tile, T value, Operation operation = {}) {
#pragma unroll
  for (std::uint32_t distance = 1; distance < Lanes; distance *= 2) {
    const T earlier = tile.shuffle_up(value, distance);
    if (tile.thread_rank() >= distance) value = operation(earlier, value);
  }
  return value;
}

/// The first thread gets `initial`, and the others get it combined with the values before theirs.
template <std::uint32_t Lanes, class T, class Operation = Sum>
OXIDE_INLINE T exclusive_scan(WarpTile<Lanes> tile, T value, Operation operation = {},
                              detail::Exactly<T> initial = {}) {
  const T earlier = tile.shuffle_up(inclusive_scan(tile, value, operation), 1);
  return tile.thread_rank() == 0 ? initial : operation(initial, earlier);
}

}  // namespace oxide::cooperative_groups

namespace oxide::detail {

/// Shows the whole block the value of each warp's last lane.
template <class T>
OXIDE_INLINE Slice<const T> share_last_lanes(T value) {
  static SharedArray<T, warp::kSize> values;
  thread::sync_threads();  // The previous call's values may still be in use.
  if (primitive::flat_thread_index() % warp::kSize == warp::kSize - 1) values[warp::warp_id()] = value;
  thread::sync_threads();
  return values;
}

/// `initial`, combined with `values[first]` to `values[end - 1]`.
template <class T, class Operation>
OXIDE_INLINE T fold(T initial, Slice<const T> values, std::uint32_t first, std::uint32_t end, Operation operation) {
  for (std::uint32_t i = first; i < end; ++i) initial = operation(initial, values[i]);
  return initial;
}

}  // namespace oxide::detail

// Over a block of whole warps. Each of these is a block barrier.
namespace oxide::cooperative_groups {

template <class T, class Operation = Sum>
OXIDE_INLINE T reduce(ThreadBlock block, T value, Operation operation = {}) {
  const auto totals = detail::share_last_lanes(cooperative_groups::reduce(this_warp(), value, operation));
  return detail::fold(totals[0], totals, 1, block.size() / warp::kSize, operation);
}

template <class T, class Operation = Sum>
OXIDE_INLINE T inclusive_scan(ThreadBlock /*block*/, T value, Operation operation = {}) {
  const T in_warp = inclusive_scan(this_warp(), value, operation);
  const auto totals = detail::share_last_lanes(in_warp);
  if (warp::warp_id() == 0) return in_warp;
  return operation(detail::fold(totals[0], totals, 1, warp::warp_id(), operation), in_warp);
}

template <class T, class Operation = Sum>
OXIDE_INLINE T exclusive_scan(ThreadBlock /*block*/, T value, Operation operation = {},
                              detail::Exactly<T> initial = {}) {
  const T in_warp = inclusive_scan(this_warp(), value, operation);
  const T earlier_lanes = warp::shuffle_up(in_warp, 1);
  const T earlier_warps = detail::fold(initial, detail::share_last_lanes(in_warp), 0, warp::warp_id(), operation);
  return warp::lane_id() == 0 ? earlier_warps : operation(earlier_warps, earlier_lanes);
}

}  // namespace oxide::cooperative_groups
