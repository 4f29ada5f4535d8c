// The instructions on a barrier in shared memory. The prover and the CPU executor know each by its name.
#pragma once

#include <oxide/device/ptx.hpp>

namespace oxide::detail {

/// Other blocks arrive, and deliver tiles, so a wait has the cluster's scope. Acquiring all memory at that scope would
/// empty the L1 cache, where these two fences leave no instruction.
OXIDE_INLINE void acquire_after_wait() {
  asm volatile("fence.acquire.cta;\nfence.acquire.sync_restrict::shared::cluster.cluster;" : : : "memory");
}

}  // namespace oxide::detail

namespace oxide::primitive {

/// Also publishes the barrier to the copy engine and, after a cluster barrier, to the other blocks.
__attribute__((device)) inline void mbarrier_init(void* barrier, std::uint32_t count) {
  asm volatile(
      "mbarrier.init.shared::cta.b64 [%0], %1;\n"
      "fence.mbarrier_init.release.cluster;\n"
      "fence.proxy.async.shared::cta;"
      :
      : "r"(detail::shared_address(barrier)), "r"(count)
      : "memory");
}

__attribute__((device)) inline void mbarrier_inval(void* barrier) {
  asm volatile("mbarrier.inval.shared::cta.b64 [%0];" : : "r"(detail::shared_address(barrier)) : "memory");
}

__attribute__((device)) inline std::uint64_t mbarrier_arrive(void* barrier) {
  std::uint64_t token;
  asm volatile("mbarrier.arrive.shared::cta.b64 %0, [%1];"
               : "=l"(token)
               : "r"(detail::shared_address(barrier))
               : "memory");
  return token;
}

__attribute__((device)) inline std::uint64_t mbarrier_arrive_expect_tx(void* barrier, std::uint32_t bytes) {
  std::uint64_t token;
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 %0, [%1], %2;"
               : "=l"(token)
               : "r"(detail::shared_address(barrier)), "r"(bytes)
               : "memory");
  return token;
}

/// Releases only this block's shared memory, since releasing all memory at the cluster's scope is a device-wide fence.
__attribute__((device)) inline void mbarrier_arrive_remote(void* barrier, std::uint32_t rank) {
  asm volatile(
      "{ .reg .b32 remote;\n"
      "mapa.shared::cluster.u32 remote, %0, %1;\n"
      "fence.release.sync_restrict::shared::cta.cluster;\n"
      "mbarrier.arrive.relaxed.cluster.shared::cluster.b64 _, [remote]; }"
      :
      : "r"(detail::shared_address(barrier)), "r"(rank)
      : "memory");
}

__attribute__((device)) inline void mbarrier_wait(void* barrier, std::uint64_t token) {
  asm volatile(
      "{ .reg .pred done;\n"
      "again: mbarrier.try_wait.relaxed.cluster.shared::cta.b64 done, [%0], %1;\n"
      "@!done bra again; }"
      :
      : "r"(detail::shared_address(barrier)), "l"(token)
      : "memory");
  detail::acquire_after_wait();
}

__attribute__((device)) inline void mbarrier_wait_parity(void* barrier, std::uint32_t parity) {
  asm volatile(
      "{ .reg .pred done;\n"
      "again: mbarrier.try_wait.parity.relaxed.cluster.shared::cta.b64 done, [%0], %1;\n"
      "@!done bra again; }"
      :
      : "r"(detail::shared_address(barrier)), "r"(parity)
      : "memory");
  detail::acquire_after_wait();
}

}  // namespace oxide::primitive
