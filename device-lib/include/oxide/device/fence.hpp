// Memory fences. The prover takes none of them as ordering two threads' plain accesses.
#pragma once

#include <oxide/device/markers.hpp>

namespace oxide::inline fence {

OXIDE_INLINE void threadfence_block() { __nvvm_membar_cta(); }
OXIDE_INLINE void threadfence() { __nvvm_membar_gl(); }
OXIDE_INLINE void threadfence_system() { __nvvm_membar_sys(); }

/// Lets TMA stores and tensor cores see what this thread has written to shared memory.
[[oxide::target("sm_90")]] OXIDE_INLINE void fence_proxy_async_shared_cta() {
  asm volatile("fence.proxy.async.shared::cta;" : : : "memory");
}

/// The same for every kind of memory.
[[oxide::target("sm_90")]] OXIDE_INLINE void fence_proxy_async() { asm volatile("fence.proxy.async;" : : : "memory"); }

}  // namespace oxide::inline fence
