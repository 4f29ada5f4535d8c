// What NVIDIA's own headers bring in: CUB, libcu++, half precision and clusters.
#include <cooperative_groups.h>
#include <cuda_fp16.h>

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cuda/atomic>

namespace cg = cooperative_groups;
using Reduce = cub::BlockReduce<float, 128>;

// launch: --block=128
// expect: ok
__global__ void reduces_twice(const float* x, float* out) {
  __shared__ Reduce::TempStorage scratch;
  const float v = x[blockIdx.x * 128 + threadIdx.x];
  const float sum = Reduce(scratch).Sum(v);
  __syncthreads();
  const float squares = Reduce(scratch).Sum(v * v);
  if (threadIdx.x == 0) out[blockIdx.x] = squares - sum;
}

// launch: --block=128
// expect: race
__global__ void reuses_its_scratch_at_once(const float* x, float* out) {
  __shared__ Reduce::TempStorage scratch;
  const float v = x[blockIdx.x * 128 + threadIdx.x];
  const float sum = Reduce(scratch).Sum(v);
  const float squares = Reduce(scratch).Sum(v * v);  // <- here
  if (threadIdx.x == 0) out[blockIdx.x] = squares - sum;
}

// launch: --block=128
// expect: ok
__global__ void scans(int* x) {
  __shared__ cub::BlockScan<int, 128>::TempStorage scratch;
  int v = x[blockIdx.x * 128 + threadIdx.x];
  cub::BlockScan<int, 128>(scratch).ExclusiveSum(v, v);
  x[blockIdx.x * 128 + threadIdx.x] = v;
}

// launch: --block=64
// expect: ok
__global__ void counts_by_reference(int* total, __half2* pairs) {
  cuda::atomic_ref<int, cuda::thread_scope_device>(*total).fetch_add(blockIdx.x);
  __half2& pair = pairs[blockIdx.x * 64 + threadIdx.x];
  pair = __hadd2(pair, pair);
  atomicAdd(&pairs[-1], pair);
}

// launch: --block=64
// expect: race
__global__ void reference_of_too_narrow_a_scope(int* total) {
  cuda::atomic_ref<int, cuda::thread_scope_block>(*total).fetch_add(blockIdx.x);  // <- here
}

// launch: --block=64
// expect: ok
__global__ __cluster_dims__(2, 1, 1) void trades_tiles(int* out) {
  __shared__ int tile[64];
  const auto cluster = cg::this_cluster();
  tile[threadIdx.x] = 1;
  cluster.sync();
  out[blockIdx.x * 64 + threadIdx.x] = cluster.map_shared_rank(tile, cluster.block_rank() ^ 1)[threadIdx.x];
  cluster.sync();
}

// launch: --block=64
// expect: race
__global__ __cluster_dims__(2, 1, 1) void leaves_while_it_is_read(int* out) {
  __shared__ int tile[64];
  const auto cluster = cg::this_cluster();
  tile[threadIdx.x] = 1;
  cluster.sync();
  out[blockIdx.x * 64 + threadIdx.x] = cluster.map_shared_rank(tile, cluster.block_rank() ^ 1)[threadIdx.x];  // <- here
}

// launch: --block=32
// expect: ok
__global__ void loads_matrices(unsigned* out) {
  __shared__ uint4 rows[8];
  if (threadIdx.x < 8) rows[threadIdx.x] = {};
  __syncwarp();
  unsigned fragment;
  const unsigned address = __cvta_generic_to_shared(&rows[threadIdx.x % 8]);
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(fragment) : "r"(address));
  out[threadIdx.x] = fragment;
}
