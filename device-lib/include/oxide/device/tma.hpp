// The copy engine: boxes of a tensor, between global and shared memory. One thread starts each copy.
#pragma once

#include <oxide/device/barrier.hpp>
#include <oxide/device/cluster.hpp>
#include <oxide/device/fence.hpp>
#include <oxide/device/tile.hpp>

namespace oxide {
namespace primitive {

/// A `mask` of 0 loads into this block alone.
template <std::uint32_t Rank>
__attribute__((device)) inline void tma_load(void* destination, std::uint32_t /*bytes*/, const void* descriptor,
                                             void* barrier, std::uint32_t mask, std::int32_t c0, std::int32_t c1,
                                             std::int32_t c2, std::int32_t c3, std::int32_t c4) {
  using namespace detail;
#define OXIDE_TMA_LOAD(qualifier, operand)                                                                       \
  asm volatile((Ptx("cp.async.bulk.tensor.", Rank, "d.shared::cluster.global.tile.mbarrier::complete_tx::bytes", \
                    qualifier, " [%5], [%6, ", Operands{Rank}, "], [%7]", operand, ";"))                         \
               :                                                                                                 \
               : "r"(c0), "r"(c1), "r"(c2), "r"(c3), "r"(c4), "r"(shared_address(destination)), "l"(descriptor), \
                 "r"(shared_address(barrier)), "h"(static_cast<std::uint16_t>(mask))                             \
               : "memory")
  if (mask == 0) {
    OXIDE_TMA_LOAD("", "");
  } else {
    OXIDE_TMA_LOAD(".multicast::cluster", ", %8");
  }
#undef OXIDE_TMA_LOAD
}

template <std::uint32_t Rank>
__attribute__((device)) inline void tma_store(const void* source, std::uint32_t /*bytes*/, const void* descriptor,
                                              std::int32_t c0, std::int32_t c1, std::int32_t c2, std::int32_t c3,
                                              std::int32_t c4, std::uint32_t /*box0*/, std::uint32_t /*box1*/,
                                              std::uint32_t /*box2*/, std::uint32_t /*box3*/, std::uint32_t /*box4*/) {
  using namespace detail;
  asm volatile(
      (Ptx("cp.async.bulk.tensor.", Rank, "d.global.shared::cta.tile.bulk_group [%6, ", Operands{Rank}, "], [%5];"))
      :
      : "r"(c0), "r"(c1), "r"(c2), "r"(c3), "r"(c4), "r"(shared_address(source)), "l"(descriptor)
      : "memory");
}

}  // namespace primitive

namespace detail {

/// A box of a tensor, named by its first element. Unused coordinates are 0.
template <class Descriptor>
struct TensorBox {
  const Descriptor* descriptor;
  std::int32_t start[5];

  OXIDE_INLINE void check_aligned() const {
    primitive::check(static_cast<std::uint32_t>(start[0]) % (16 / sizeof(typename Descriptor::Element)) == 0);
  }

  OXIDE_INLINE void load(void* destination, Barrier* barrier, std::uint32_t mask) const {
    check_aligned();
    primitive::tma_load<Descriptor::kRank>(destination, Descriptor::kBytes, descriptor, barrier, mask, start[0],
                                           start[1], start[2], start[3], start[4]);
  }

  OXIDE_INLINE void store(const void* source) const {
    check_aligned();
    primitive::check(start[0] >= 0 && start[1] >= 0 && start[2] >= 0 && start[3] >= 0 && start[4] >= 0);
    primitive::tma_store<Descriptor::kRank>(source, Descriptor::kBytes, descriptor, start[0], start[1], start[2],
                                            start[3], start[4], kExtent<0>, kExtent<1>, kExtent<2>, kExtent<3>,
                                            kExtent<4>);
  }

  template <std::uint32_t Dimension>
  static constexpr std::uint32_t kExtent = Dimension < Descriptor::kRank ? Descriptor::kBox[Dimension] : 1;
};

/// Whether `Memory` has the layout of one box of a tensor of `T`.
template <class Memory, class T, std::uint32_t... Box>
inline constexpr bool kHoldsBox = false;
template <class T, std::uint32_t... Box>
inline constexpr bool kHoldsBox<SharedTile<T, Box...>, T, Box...> = true;
template <class Tile, class T, std::uint32_t... Box>
inline constexpr bool kHoldsBox<LoadedTile<Tile>, T, Box...> = kHoldsBox<Tile, T, Box...>;
template <class T, std::size_t Length, std::size_t Align, std::uint32_t... Box>
inline constexpr bool kHoldsBox<SharedArray<T, Length, Align>, T, Box...> = Length == (Box * ...) && Align >= 128;

template <class Memory, class T, std::uint32_t... Box>
OXIDE_INLINE void prepare_copy(const Memory& /*shared*/, const TmaDescriptor<T, Box...>& /*tensor*/) {
  static_assert(kHoldsBox<Memory, __remove_const(T), Box...>,
                "copy to or from a SharedTile with the descriptor's arguments, or a SharedArray<T, box size, 128>");
  fence_proxy_async_shared_cta();
}

}  // namespace detail

inline namespace tma {

/// Names the box that starts at these coordinates, innermost first.
template <class T, std::uint32_t... Box>
OXIDE_INLINE detail::TensorBox<TmaDescriptor<T, Box...>> tma_box(const TmaDescriptor<T, Box...>& tensor,
                                                                 decltype(static_cast<std::int32_t>(Box))... start) {
  return {&tensor, {start...}};
}

// `_g2s` loads a box, with zeros outside the tensor, and counts its bytes on the barrier. `_g2s_multicast` does so
// in every block of the cluster whose bit is set. `_s2g` stores the part of a box that lies inside the tensor.
#define OXIDE_LIST(...) __VA_ARGS__
#define OXIDE_TMA_COPIES(rank, parameters, start)                                                                   \
  template <class Memory, class Descriptor>                                                                         \
  [[oxide::target("sm_90")]] OXIDE_INLINE void cp_async_bulk_tensor_##rank##_g2s(                                   \
      Memory& destination, const Descriptor& tensor, OXIDE_LIST parameters, const ManagedBarrier<Ready>& barrier) { \
    detail::prepare_copy(destination, tensor);                                                                      \
    tma_box(tensor, OXIDE_LIST start).load(&destination, detail::BarrierAccess::storage(barrier), 0);               \
  }                                                                                                                 \
  template <class Memory, class Descriptor>                                                                         \
  [[oxide::target("sm_90")]] OXIDE_INLINE void cp_async_bulk_tensor_##rank##_g2s_multicast(                         \
      Memory& destination, const Descriptor& tensor, OXIDE_LIST parameters, const ManagedBarrier<Ready>& barrier,   \
      std::uint32_t block_mask) {                                                                                   \
    detail::prepare_copy(destination, tensor);                                                                      \
    primitive::check(block_mask != 0 && block_mask >> cluster::cluster_size() == 0);                                \
    tma_box(tensor, OXIDE_LIST start).load(&destination, detail::BarrierAccess::storage(barrier), block_mask);      \
  }                                                                                                                 \
  template <class Memory, detail::Writable T, std::uint32_t... Box>                                                 \
  [[oxide::target("sm_90")]] OXIDE_INLINE void cp_async_bulk_tensor_##rank##_s2g(                                   \
      const Memory& source, const TmaDescriptor<T, Box...>& tensor, OXIDE_LIST parameters) {                        \
    detail::prepare_copy(source, tensor);                                                                           \
    tma_box(tensor, OXIDE_LIST start).store(&source);                                                               \
  }
OXIDE_TMA_COPIES(1d, (int c0), (c0))
OXIDE_TMA_COPIES(2d, (int c0, int c1), (c0, c1))
OXIDE_TMA_COPIES(3d, (int c0, int c1, int c2), (c0, c1, c2))
OXIDE_TMA_COPIES(4d, (int c0, int c1, int c2, int c3), (c0, c1, c2, c3))
OXIDE_TMA_COPIES(5d, (int c0, int c1, int c2, int c3, int c4), (c0, c1, c2, c3, c4))
#undef OXIDE_TMA_COPIES
#undef OXIDE_LIST

/// Makes a group of this thread's stores since the last one.
[[oxide::target("sm_90")]] OXIDE_INLINE void cp_async_bulk_commit_group() {
  [[oxide::unsafe("the marker below is its meaning")]] { asm volatile("cp.async.bulk.commit_group;" : : : "memory"); }
  primitive::async_commit(primitive::kBulkQueue);
}

/// Waits for all but this thread's newest `Pending` groups of stores.
template <std::uint32_t Pending>
[[oxide::target("sm_90")]] OXIDE_INLINE void cp_async_bulk_wait_group() {
  [[oxide::unsafe("the marker below is its meaning")]] {
    asm volatile("cp.async.bulk.wait_group %0;" : : "n"(Pending) : "memory");
  }
  primitive::async_wait(primitive::kBulkQueue, Pending);
}

/// Waits only until they have read their tiles, which may then be written again.
template <std::uint32_t Pending>
[[oxide::target("sm_90")]] OXIDE_INLINE void cp_async_bulk_wait_group_read() {
  [[oxide::unsafe("the marker below is its meaning")]] {
    asm volatile("cp.async.bulk.wait_group.read %0;" : : "n"(Pending) : "memory");
  }
  primitive::async_wait(primitive::kBulkQueue, Pending);
}

}  // namespace tma
}  // namespace oxide
