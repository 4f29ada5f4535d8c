// Barriers and warp operations under conditions.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;
constexpr unsigned kAll = 0xffffffffU;

// launch: --block=128
// expect: ok
__global__ void length_from_memory(const int* lengths, float* out) {
  __shared__ float tile[128];
  for (int start = 0; start < lengths[blockIdx.x]; start += 128) {
    tile[threadIdx.x] = start;
    __syncthreads();
    out[blockIdx.x * 128 + threadIdx.x] += tile[127 - threadIdx.x];
    __syncthreads();
  }
}

// launch: --block=128
// expect: ok
__global__ void whole_blocks_of_data(float* x, int n) {
  __builtin_assume(n % 128 == 0);
  __shared__ float tile[128];
  for (int i = blockIdx.x * 128 + threadIdx.x; i < n; i += gridDim.x * 128) {
    tile[threadIdx.x] = x[i];
    __syncthreads();
    x[i] = tile[127 - threadIdx.x];
    __syncthreads();
  }
}

// launch: --block=128
// expect: ok
__global__ void takes_tickets(unsigned* next, unsigned jobs, float* total) {
  __shared__ unsigned job;
  while (true) {
    if (threadIdx.x == 0) job = atomicAdd(next, 1);
    __syncthreads();
    if (job >= jobs) break;
    atomicAdd(total, job);
    __syncthreads();
  }
}

// launch: --block=64
// expect: race
__global__ void clears_the_flag_too_soon(int* values) {
  __shared__ bool changed;
  do {
    if (threadIdx.x == 0) changed = false;  // <- here
    __syncthreads();
    if (threadIdx.x == 1 && values[blockIdx.x]++ < 1) changed = true;
    __syncthreads();
  } while (changed);  // <- here
}

// launch: --block=64
// expect: ok
__global__ void votes_to_go_on(int* values) {
  while (__syncthreads_or(values[blockIdx.x * 64 + threadIdx.x]-- > 0) != 0) {
  }
}

// launch: --block=64
// expect: divergent-barrier
__global__ void leaves_when_its_own_value_is_small(const float* x, float* out) {
  float v = x[threadIdx.x];
  for (int step = 0; step < 100; ++step) {
    if (v < 2e5F) break;
    v *= 0.5F;
    __syncthreads();  // <- here
  }
  out[threadIdx.x] = v;
}

// launch: --block=64
// expect: ok
__global__ void barrier_and_accesses_share_a_condition(float* out, bool reverses) {
  __shared__ float tile[64];
  tile[threadIdx.x] = 1;
  if (reverses) __syncthreads();
  out[threadIdx.x] = tile[reverses ? 63 - threadIdx.x : threadIdx.x];
}

// launch: --block=64
// expect: race
__global__ void loop_with_the_barrier_may_not_run(float* out, int steps) {
  __builtin_assume(steps >= 0);
  __shared__ float tile[64];
  tile[threadIdx.x] = 1;  // <- here
  for (int step = 0; step < steps; ++step) __syncthreads();
  out[threadIdx.x] = tile[63 - threadIdx.x];
}

// launch: --block=128
// expect: ok
__global__ void one_row_for_each_warp(const float* x, float* sums, int rows, int columns) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  if (row >= rows) return;
  float sum = 0;
  for (int c = lane; c < columns; c += 32) sum += x[(size_t)row * columns + c];
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(kAll, sum, d);
  if (lane == 0) sums[row] = sum;
}

// launch: --block=128
// expect: divergent-warp
__global__ void shuffles_under_the_bounds_test(const float* x, float* total, int n) {
  const int i = blockIdx.x * 128 + threadIdx.x;
  if (i < n) {
    const float sum = x[i] + __shfl_down_sync(kAll, x[i], 1);  // <- here
    atomicAdd(total, sum);
  }
}

// launch: --block=128
// expect: ok
__global__ void shuffles_among_those_that_voted(const float* x, float* total, int n) {
  const int i = blockIdx.x * 128 + threadIdx.x;
  const unsigned active = __ballot_sync(kAll, i < n);
  if (i < n) atomicAdd(total, x[i] + __shfl_down_sync(active, x[i], 1));
}

// launch: --block=128
// expect: ok
__global__ void first_lanes_shuffle(float* out) {
  if (threadIdx.x < 4) out[threadIdx.x] = __shfl_xor_sync(0xfU, float(threadIdx.x), 1);
}

// launch: --block=128
// expect: ok
__global__ void each_warp_has_a_row(float* out, int steps) {
  __shared__ float rows[4][32];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  for (int step = warp; step < steps; step += 4) {
    rows[warp][lane] = step;
    __syncwarp();
    out[threadIdx.x] += rows[warp][31 - lane];
    __syncwarp();
  }
}

// launch: --block=64
// expect: race
__global__ void warp_barrier_between_warps(float* out) {
  __shared__ float tile[64];
  tile[threadIdx.x] = 1;  // <- here
  __syncwarp();
  out[threadIdx.x] = tile[63 - threadIdx.x];
}

// launch: --block=32
// expect: race
__global__ void shuffles_order_no_memory(float* out) {
  __shared__ float tile[32];
  tile[threadIdx.x] = 1;  // <- here
  const int other = __shfl_xor_sync(kAll, threadIdx.x, 1);
  out[threadIdx.x] = tile[threadIdx.x ^ 1] + other;
}

// launch: --block=128
// expect: ok
__global__ void tiles_of_sixteen(const float* x, float* sums) {
  __shared__ float staged[128];
  const auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  staged[threadIdx.x] = x[threadIdx.x];
  tile.sync();
  const float sum = cg::reduce(tile, staged[threadIdx.x ^ 1], cg::plus<float>());
  if (tile.thread_rank() == 0) sums[blockIdx.x * 8 + tile.meta_group_rank()] = sum;
}

// launch: --block=64
// expect: ok
__global__ void two_phases_of_a_grid(float* x, float* y) {
  const unsigned i = blockIdx.x * 64 + threadIdx.x;
  x[i] = 1;
  cg::this_grid().sync();
  y[i] = x[gridDim.x * 64 - 1 - i];
}

// launch: --block=64
// expect: ok
__global__ void assertions_divide_nobody(const int* x, int* out) {
  __shared__ int tile[64];
  const int i = x[threadIdx.x];
  if (i < 0 || i >= 64) __trap();
  tile[threadIdx.x] = i;
  __syncthreads();
  out[threadIdx.x] = tile[i];
}
