// Blocks that run at the same time and reach each other's shared memory.
#pragma once

#include <oxide/device/shared.hpp>

namespace oxide {
namespace primitive {

__attribute__((device)) inline void cluster_sync() {
  asm volatile("barrier.cluster.arrive.release;\nbarrier.cluster.wait.acquire;" : : : "memory");
}

__attribute__((device)) inline void* map_shared_rank(const void* pointer, std::uint32_t rank) {
  void* mapped;
  asm("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(pointer), "r"(rank));
  return mapped;
}

}  // namespace primitive

namespace cluster {

[[oxide::target("sm_90")]] OXIDE_INLINE std::uint32_t block_rank() { return __nvvm_read_ptx_sreg_cluster_ctarank(); }
/// In blocks.
[[oxide::target("sm_90")]] OXIDE_INLINE std::uint32_t cluster_size() { return __nvvm_read_ptx_sreg_cluster_nctarank(); }

/// Waits for every thread of the cluster, and orders their memory accesses.
[[oxide::target("sm_90")]] OXIDE_INLINE void cluster_sync() { primitive::cluster_sync(); }

/// The same shared memory in the block of that rank. A `cluster_sync` must come before its use, and another after.
template <class T>
[[oxide::target("sm_90")]] OXIDE_INLINE T* map_shared_rank(T* local, std::uint32_t rank) {
  primitive::check_bounds(rank, cluster_size());
  return static_cast<T*>(primitive::map_shared_rank(local, rank));
}
template <class T>
[[oxide::target("sm_90")]] OXIDE_INLINE Slice<T> map_shared_rank(Slice<T> local, std::uint32_t rank) {
  using detail::SliceFactory;
  return SliceFactory::make(map_shared_rank(SliceFactory::pointer(local), rank), local.len());
}
template <class Array>
  requires requires(Array& array) { array.as_slice(); }
[[oxide::target("sm_90")]] OXIDE_INLINE auto map_shared_rank(Array& local, std::uint32_t rank) {
  return map_shared_rank(local.as_slice(), rank);
}

/// The value that this element of shared memory has in the block of that rank.
template <class T>
[[oxide::target("sm_90")]] OXIDE_INLINE T dsmem_read(T* local, std::uint32_t rank) {
  return *map_shared_rank(local, rank);
}
template <class T>
[[oxide::target("sm_90")]] OXIDE_INLINE T dsmem_read(const T& local, std::uint32_t rank) {
  return *map_shared_rank(&local, rank);
}

}  // namespace cluster
}  // namespace oxide
