// oxide's spellings over plain CUDA, for nvcc. The peer gets `__restrict__` and launch bounds, as a tuned kernel would.
#pragma once

#include <initializer_list>

constexpr int product(std::initializer_list<int> extents) {
  int result = 1;
  for (const int extent : extents) result *= extent;
  return result;
}

#define KERNEL extern "C" __global__
#define KERNEL_WITH_BLOCK(...) KERNEL __launch_bounds__(product({__VA_ARGS__}))
#define SHARED __shared__

namespace oxide {

template <class T>
using Slice = T* __restrict__;
template <class T, int N>
using SharedArray = T[N];

enum class AtomicOrdering { Relaxed };

struct DeviceAtomicU32 {
  __device__ unsigned load(AtomicOrdering /*ordering*/) const { return value; }
  __device__ void store(unsigned desired, AtomicOrdering /*ordering*/) { value = desired; }
  __device__ void fetch_add(unsigned amount, AtomicOrdering /*ordering*/) { atomicAdd(&value, amount); }

  unsigned value;
};

namespace thread {

__device__ inline unsigned threadIdx_x() { return threadIdx.x; }
__device__ inline unsigned threadIdx_y() { return threadIdx.y; }
__device__ inline unsigned blockIdx_x() { return blockIdx.x; }
__device__ inline unsigned blockIdx_y() { return blockIdx.y; }
__device__ inline unsigned blockDim_x() { return blockDim.x; }
__device__ inline unsigned blockDim_y() { return blockDim.y; }
__device__ inline unsigned gridDim_x() { return gridDim.x; }
__device__ inline void sync_threads() { __syncthreads(); }

}  // namespace thread
}  // namespace oxide
