// Copies from global to shared memory that pass by the registers.
#pragma once

#include <oxide/device/cache_hints.hpp>

namespace oxide::inline async_copy {

/// Starts a copy of 4, 8 or 16 bytes. It lasts until this thread has waited for it.
template <detail::OneAccess T>
[[oxide::target("sm_80")]] OXIDE_INLINE void cp_async(T& shared, const T& global) {
  static_assert(sizeof(T) >= 4, "copy 4, 8 or 16 bytes at a time: as_vectors() makes wider elements");
  const auto to = (__attribute__((address_space(3))) void*)&shared;
  const auto from = (const __attribute__((address_space(1))) void*)&global;
  if constexpr (sizeof(T) == 4) __nvvm_cp_async_ca_shared_global_4(to, from);
  if constexpr (sizeof(T) == 8) __nvvm_cp_async_ca_shared_global_8(to, from);
  if constexpr (sizeof(T) == 16) __nvvm_cp_async_cg_shared_global_16(to, from);
}

/// Makes a group of this thread's copies since the last one.
[[oxide::target("sm_80")]] OXIDE_INLINE void cp_async_commit_group() { __nvvm_cp_async_commit_group(); }

/// Waits for all but this thread's newest `Pending` groups.
template <int Pending>
[[oxide::target("sm_80")]] OXIDE_INLINE void cp_async_wait_group() {
  static_assert(Pending >= 0, "leave zero or more groups pending");
  __nvvm_cp_async_wait_group(Pending);
}

/// Waits for all of this thread's copies, committed or not.
[[oxide::target("sm_80")]] OXIDE_INLINE void cp_async_wait_all() { __nvvm_cp_async_wait_all(); }

}  // namespace oxide::inline async_copy
