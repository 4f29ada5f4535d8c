// Reductions, scans and sorts in shared memory.
constexpr unsigned kAll = 0xffffffffU;

// launch:
// expect: ok
__global__ void tree_for_any_block(const float* in, float* out, int n) {
  extern __shared__ float partial[];
  const unsigned t = threadIdx.x;
  const int i = blockIdx.x * blockDim.x + t;
  partial[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (unsigned s = blockDim.x / 2; s > 0; s >>= 1) {
    if (t < s) partial[t] += partial[t + s];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = partial[0];
}

// launch:
// expect: ok
__global__ void interleaved_tree(float* out) {
  extern __shared__ float partial[];
  const unsigned t = threadIdx.x;
  for (unsigned s = 1; s < blockDim.x; s *= 2) {
    if (t % (2 * s) == 0) partial[t] += partial[t + s];
    __syncthreads();
  }
  for (unsigned s = 1; s < blockDim.x; s *= 2) {
    const int i = 2 * s * t;
    if (i < blockDim.x) partial[i] += partial[i + s];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = partial[0];
}

// launch: --block=256
// expect: race
// says: thread 64 writes tile[64] here, when s = 128
// says: thread 0 reads tile[64] here, when s = 64, with no barrier in between
__global__ void tree_without_barrier(float* out) {
  __shared__ float tile[256];
  const unsigned t = threadIdx.x;
  tile[t] = t;
  __syncthreads();
  for (unsigned s = 128; s > 32; s /= 2) {
    if (t < s && (s == 128 ? t >= 64 : t == 0)) tile[t] += tile[t + s];  // <- here
  }
  if (t == 0) out[blockIdx.x] = tile[0];
}

// launch: --block=256
// expect: divergent-barrier
// says: it depends on threadIdx.x
__global__ void barrier_under_the_guard(float* out) {
  __shared__ float tile[256];
  const unsigned t = threadIdx.x;
  for (unsigned s = 128; s > 0; s /= 2) {
    if (t < s) {
      tile[t] += tile[t + s];
      __syncthreads();  // <- here
    }
  }
  if (t == 0) out[blockIdx.x] = tile[0];
}

__device__ float block_sum(float v, bool closes) {
  __shared__ float warps[32];
  for (int d = 16; d > 0; d >>= 1) v += __shfl_xor_sync(kAll, v, d);
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = v;
  __syncthreads();
  v = threadIdx.x % 32 < blockDim.x / 32 ? warps[threadIdx.x % 32] : 0;
  if (closes) __syncthreads();
  for (int d = 16; d > 0; d >>= 1) v += __shfl_xor_sync(kAll, v, d);
  return v;
}

// launch: --block=256
// expect: ok
__global__ void iterates_until_the_sum_is_small(float* x) {
  float v = x[blockIdx.x * 256 + threadIdx.x];
  while (block_sum(v, true) > 1.0F) v *= 0.5F;
  x[blockIdx.x * 256 + threadIdx.x] = v;
}

// launch: --block=256
// expect: race
__global__ void reuses_the_scratch(float* x) {
  const float v = x[blockIdx.x * 256 + threadIdx.x];
  const float mean = block_sum(v, false);
  x[blockIdx.x * 256 + threadIdx.x] = block_sum(v - mean, false);
}

// launch:
// expect: ok
__global__ void scan_with_two_buffers(const float* in, float* out, int n) {
  __builtin_assume(n == blockDim.x);
  extern __shared__ float buffers[];
  const int t = threadIdx.x;
  int to = 0;
  int from = 1;
  buffers[t] = in[t];
  __syncthreads();
  for (int offset = 1; offset < n; offset *= 2) {
    to = 1 - to;
    from = 1 - to;
    buffers[to * n + t] = buffers[from * n + t] + (t >= offset ? buffers[from * n + t - offset] : 0);
    __syncthreads();
  }
  out[t] = buffers[to * n + t];
}

// launch: --block=128
// expect: race
__global__ void scan_in_place(int* out) {
  __shared__ int sums[128];
  const int t = threadIdx.x;
  sums[t] = t;
  for (int offset = 1; offset < 128; offset <<= 1) {
    __syncthreads();
    if (t >= offset) sums[t] += sums[t - offset];  // <- here
  }
  out[blockIdx.x * 128 + t] = sums[t];
}

// launch:
// expect: ok
__global__ void scan_up_and_down(float* out, const float* in, int n) {
  __builtin_assume(n == 2 * blockDim.x);
  extern __shared__ float tree[];
  const int t = threadIdx.x;
  int offset = 1;
  tree[2 * t] = in[2 * t];
  tree[2 * t + 1] = in[2 * t + 1];
  for (int d = n >> 1; d > 0; d >>= 1) {
    __syncthreads();
    if (t < d) tree[offset * (2 * t + 2) - 1] += tree[offset * (2 * t + 1) - 1];
    offset *= 2;
  }
  __syncthreads();
  out[2 * t] = tree[2 * t];
  out[2 * t + 1] = tree[2 * t + 1];
}

// launch: --block=256
// expect: ok
__global__ void padded_scan(float* out) {
  __shared__ float tree[512 + 16];
  const int t = threadIdx.x;
  int offset = 512;
  for (int d = 1; d < 512; d *= 2) {
    offset >>= 1;
    __syncthreads();
    if (t < d) {
      int left = offset * (2 * t + 1) - 1;
      int right = offset * (2 * t + 2) - 1;
      left += left >> 5;
      right += right >> 5;
      const float carried = tree[left];
      tree[left] = tree[right];
      tree[right] += carried;
    }
  }
  __syncthreads();
  out[blockIdx.x * 256 + t] = tree[t];
}

// launch: --block=256
// expect: ok
__global__ void bitonic_by_xor(int* values) {
  __shared__ int keys[256];
  const unsigned t = threadIdx.x;
  keys[t] = values[blockIdx.x * 256 + t];
  __syncthreads();
  for (unsigned size = 2; size <= 256; size *= 2) {
    for (unsigned bit = size / 2; bit > 0; bit /= 2) {
      const unsigned other = t ^ bit;
      if (other > t && (keys[t] > keys[other]) == ((t & size) == 0)) {
        const int key = keys[t];
        keys[t] = keys[other];
        keys[other] = key;
      }
      __syncthreads();
    }
  }
  values[blockIdx.x * 256 + t] = keys[t];
}

// launch: --block=256
// expect: ok
__global__ void bitonic_of_any_length(unsigned length) {
  __builtin_assume(length <= 512);
  __shared__ int keys[512];
  for (unsigned size = 2; size <= length; size <<= 1) {
    for (unsigned stride = size / 2; stride > 0; stride >>= 1) {
      __syncthreads();
      const unsigned i = 2 * threadIdx.x - (threadIdx.x & (stride - 1));
      if (i + stride < 512) {
        const int low = min(keys[i], keys[i + stride]);
        keys[i + stride] = max(keys[i], keys[i + stride]);
        keys[i] = low;
      }
    }
  }
}

// launch: --block=128
// expect: race
__global__ void broadcast_is_overwritten(const float* x, float* y, int rows) {
  __shared__ float scale;
  for (int row = blockIdx.x; row < rows; row += gridDim.x) {
    if (threadIdx.x == 0) scale = x[row];  // <- here
    __syncthreads();
    y[(size_t)row * 128 + threadIdx.x] = scale;  // <- here
  }
}

// launch: --block=64
// expect: ok
__global__ void swaps_two_buffers(float* out, int steps) {
  __shared__ float first[66];
  __shared__ float second[66];
  float* from = first;
  float* to = second;
  for (int step = 0; step < steps; ++step) {
    to[threadIdx.x + 1] = from[threadIdx.x] + from[threadIdx.x + 2];
    __syncthreads();
    float* const held = from;
    from = to;
    to = held;
  }
  out[blockIdx.x * 64 + threadIdx.x] = from[threadIdx.x + 1];
}

// launch: --block=128
// expect: ok
__global__ void bitonic_step_in_global_memory(int* keys, int n, int bit, int size) {
  __builtin_assume(bit > 0 && n > 0);
  const int own = blockIdx.x * 128 + threadIdx.x, other = own ^ bit;
  if (other > own && other < n && (keys[own] > keys[other]) == ((own & size) == 0)) {
    const int key = keys[own];
    keys[own] = keys[other];
    keys[other] = key;
  }
}

// launch: --block=128
// expect: race
__global__ void both_partners_swap(int* keys, int n, int bit) {
  __builtin_assume(bit > 0 && n > 0);
  const int own = blockIdx.x * 128 + threadIdx.x, other = own ^ bit;
  if (own < n && other < n) keys[own] = min(keys[own], keys[other]);  // <- here
}
