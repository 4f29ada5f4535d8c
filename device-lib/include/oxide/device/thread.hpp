// Where a thread stands in its launch, and the block barrier.
#pragma once

#include <oxide/device/markers.hpp>

namespace oxide::thread {

OXIDE_INLINE std::uint32_t threadIdx_x() { return __nvvm_read_ptx_sreg_tid_x(); }
OXIDE_INLINE std::uint32_t threadIdx_y() { return __nvvm_read_ptx_sreg_tid_y(); }
OXIDE_INLINE std::uint32_t threadIdx_z() { return __nvvm_read_ptx_sreg_tid_z(); }
OXIDE_INLINE std::uint32_t blockIdx_x() { return __nvvm_read_ptx_sreg_ctaid_x(); }
OXIDE_INLINE std::uint32_t blockIdx_y() { return __nvvm_read_ptx_sreg_ctaid_y(); }
OXIDE_INLINE std::uint32_t blockIdx_z() { return __nvvm_read_ptx_sreg_ctaid_z(); }
OXIDE_INLINE std::uint32_t blockDim_x() { return __nvvm_read_ptx_sreg_ntid_x(); }
OXIDE_INLINE std::uint32_t blockDim_y() { return __nvvm_read_ptx_sreg_ntid_y(); }
OXIDE_INLINE std::uint32_t blockDim_z() { return __nvvm_read_ptx_sreg_ntid_z(); }
OXIDE_INLINE std::uint32_t gridDim_x() { return __nvvm_read_ptx_sreg_nctaid_x(); }
OXIDE_INLINE std::uint32_t gridDim_y() { return __nvvm_read_ptx_sreg_nctaid_y(); }
OXIDE_INLINE std::uint32_t gridDim_z() { return __nvvm_read_ptx_sreg_nctaid_z(); }

/// Waits for every thread of the block, and orders their memory accesses.
OXIDE_INLINE void sync_threads() { __syncthreads(); }

}  // namespace oxide::thread

// These read all three dimensions without meaning that the kernel uses them, so the prover sees them by name.
namespace oxide::primitive {

__attribute__((device)) inline std::uint32_t flat_thread_index() {
  using namespace thread;
  return (threadIdx_z() * blockDim_y() + threadIdx_y()) * blockDim_x() + threadIdx_x();
}

__attribute__((device)) inline std::uint32_t flat_block_size() {
  return thread::blockDim_x() * thread::blockDim_y() * thread::blockDim_z();
}

}  // namespace oxide::primitive
