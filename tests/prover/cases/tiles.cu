// Matrix products, transposes, stencils and permutations.
#include <cuda_pipeline.h>
#include <mma.h>

// launch: --block=16,16
// expect: ok
__global__ void double_buffered_product(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float left[2][16][16];
  __shared__ float right[2][16][16];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x;
  left[0][y][x] = a[row * k + x];
  right[0][y][x] = b[y * n + column];
  __syncthreads();
  float sum = 0;
  int current = 0;
  for (int step = 16; step <= k; step += 16, current ^= 1) {
    if (step < k) {
      left[current ^ 1][y][x] = a[row * k + step + x];
      right[current ^ 1][y][x] = b[(step + y) * n + column];
    }
    for (int i = 0; i < 16; ++i) sum += left[current][y][i] * right[current][i][x];
    __syncthreads();
  }
  if (row < m && column < n) c[row * n + column] = sum;
}

// launch: --block=128
// expect: race
__global__ void prefetches_before_the_barrier(const float* in, float* out, int steps) {
  __shared__ float tile[2][128];
  float sum = 0;
  tile[0][threadIdx.x] = in[threadIdx.x];
  for (int step = 0; step < steps; ++step) {
    tile[(step + 1) % 2][threadIdx.x] = in[step * 128 + threadIdx.x];  // <- here
    __syncthreads();
    sum += tile[step % 2][127 - threadIdx.x];  // <- here
  }
  out[blockIdx.x * 128 + threadIdx.x] = sum;
}

// launch: --block=256
// expect: ok
__global__ void register_tiled_product(const float* a, const float* b, float* c, int n, int k) {
  __builtin_assume(n > 0 && n % 128 == 0 && gridDim.x * 128 == n && k > 0 && n <= 16384 && gridDim.y <= 128);
  __shared__ float left[8 * 128];
  __shared__ float right[8 * 128];
  const int across = threadIdx.x % 16, down = threadIdx.x / 16;
  a += (size_t)blockIdx.y * 128 * k;
  b += blockIdx.x * 128;
  c += blockIdx.y * 128 * n + blockIdx.x * 128;
  float sums[8][8] = {};
  for (int step = 0; step < k; step += 8, a += 8, b += 8 * n) {
    const float4 four = *reinterpret_cast<const float4*>(&a[threadIdx.x / 2 * k + threadIdx.x % 2 * 4]);
    left[(threadIdx.x % 2 * 4 + 0) * 128 + threadIdx.x / 2] = four.x;
    left[(threadIdx.x % 2 * 4 + 1) * 128 + threadIdx.x / 2] = four.y;
    left[(threadIdx.x % 2 * 4 + 2) * 128 + threadIdx.x / 2] = four.z;
    left[(threadIdx.x % 2 * 4 + 3) * 128 + threadIdx.x / 2] = four.w;
    reinterpret_cast<float4*>(right)[threadIdx.x] =
        reinterpret_cast<const float4*>(&b[threadIdx.x / 32 * n])[threadIdx.x % 32];
    __syncthreads();
    for (int i = 0; i < 8; ++i) {
      for (int y = 0; y < 8; ++y) {
        for (int x = 0; x < 8; ++x) sums[y][x] += left[i * 128 + down * 8 + y] * right[i * 128 + across * 8 + x];
      }
    }
    __syncthreads();
  }
  for (int y = 0; y < 8; ++y) {
    for (int x = 0; x < 8; ++x) c[(down * 8 + y) * n + across * 8 + x] = sums[y][x];
  }
}

template <int Pending>
__device__ float three_stages(const float* in, int steps) {
  __shared__ float stages[3][64];
  for (int stage = 0; stage < 2; ++stage) {
    if (stage < steps) __pipeline_memcpy_async(&stages[stage][threadIdx.x], &in[stage * 64 + threadIdx.x], 4);
    __pipeline_commit();
  }
  float sum = 0;
  for (int step = 0; step < steps; ++step) {
    __pipeline_wait_prior(Pending);
    __syncthreads();
    const int next = step + 2;
    if (next < steps) __pipeline_memcpy_async(&stages[next % 3][threadIdx.x], &in[next * 64 + threadIdx.x], 4);
    __pipeline_commit();
    sum += stages[step % 3][63 - threadIdx.x];
  }
  return sum;
}

// launch: --block=64
// expect: ok
__global__ void waits_for_the_oldest_stage(const float* in, float* out, int steps) {
  out[blockIdx.x * 64 + threadIdx.x] = three_stages<1>(in, steps);
}

// launch: --block=64
// expect: race
// says: before the asynchronous copy has been waited for
__global__ void waits_one_stage_short(const float* in, float* out, int steps) {
  out[blockIdx.x * 64 + threadIdx.x] = three_stages<2>(in, steps);
}

// launch: --block=32,8
// expect: ok
__global__ void transpose(const float* in, float* out, int rows, int columns) {
  __shared__ float tile[32][33];
  for (int j = 0; j < 32; j += 8) {
    const int row = blockIdx.y * 32 + threadIdx.y + j, column = blockIdx.x * 32 + threadIdx.x;
    if (row < rows && column < columns) tile[threadIdx.y + j][threadIdx.x] = in[row * columns + column];
  }
  __syncthreads();
  for (int j = 0; j < 32; j += 8) {
    const int row = blockIdx.x * 32 + threadIdx.y + j, column = blockIdx.y * 32 + threadIdx.x;
    if (row < columns && column < rows) out[row * rows + column] = tile[threadIdx.x][threadIdx.y + j];
  }
}

// launch: --block=32,32
// expect: ok
__global__ void swizzled_transpose(float* data) {
  __shared__ float tile[32][32];
  float* const own = data + blockIdx.x * size_t{1024} + threadIdx.y * 32 + threadIdx.x;
  tile[threadIdx.y][threadIdx.x ^ threadIdx.y] = *own;
  __syncthreads();
  *own = tile[threadIdx.x][threadIdx.x ^ threadIdx.y];
}

// launch:
// expect: ok
__global__ void flat_transpose(const float* in, float* out, int rows, int columns) {
  __builtin_assume(rows > 0 && columns > 0);
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < rows * columns; i += gridDim.x * blockDim.x) {
    out[i % columns * rows + i / columns] = in[i];
  }
}

// launch: --block=16,16
// expect: race
__global__ void transposes_in_place(float* matrix, int n) {
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  if (x < n && y < n) matrix[y * n + x] = matrix[x * n + y];  // <- here
}

// launch: --block=16,16
// expect: ok
__global__ void swaps_across_the_diagonal(float* matrix, int n) {
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  if (x >= y || y >= n) return;
  const float held = matrix[y * n + x];
  matrix[y * n + x] = matrix[x * n + y];
  matrix[x * n + y] = held;
}

// launch: --block=16,16
// expect: ok
__global__ void stencil_with_halo(const float* in, float* out, int width, int height) {
  __shared__ float tile[18][18];
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  for (int i = threadIdx.y * 16 + threadIdx.x; i < 18 * 18; i += 256) {
    const int row = min(max(int(blockIdx.y) * 16 + i / 18 - 1, 0), height - 1);
    tile[i / 18][i % 18] = in[row * width + min(max(int(blockIdx.x) * 16 + i % 18 - 1, 0), width - 1)];
  }
  __syncthreads();
  if (x < width && y < height)
    out[y * width + x] = tile[threadIdx.y][threadIdx.x + 1] + tile[threadIdx.y + 2][threadIdx.x + 1];
}

// launch: --block=16,16
// expect: ok
__global__ void red_black_sweep(float* grid, int n, int colour) {
  __builtin_assume(colour == 0 || colour == 1);
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1 || (x + y) % 2 != colour) return;
  grid[y * n + x] = grid[y * n + x - 1] + grid[y * n + x + 1] + grid[(y - 1) * n + x] + grid[(y + 1) * n + x];
}

// launch: --block=128
// expect: race
// says: nothing orders the two blocks
__global__ void smooths_in_place(float* x, int n) {
  const int i = blockIdx.x * 128 + threadIdx.x;
  const float sum = i > 0 && i < n - 1 ? x[i - 1] + x[i + 1] : 0;  // <- here
  __syncthreads();
  if (i < n) x[i] = sum;  // <- here
}

// launch: --block=128
// expect: out-of-bounds
__global__ void halo_one_short(const float* in, float* out) {
  __shared__ float tile[128 + 3];
  tile[threadIdx.x + 2] = in[threadIdx.x];
  if (threadIdx.x < 2) tile[threadIdx.x + 130] = 0;  // <- here
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x + 1];
}

// launch: --block=8,8,4
// expect: ok
__global__ void volume(float* out, int nx, int ny, int nz) {
  const int x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, z = blockIdx.z * 4 + threadIdx.z;
  if (x < nx && y < ny && z < nz) out[((size_t)z * ny + y) * nx + x] = 0;
}

// launch: --block=16,16
// expect: unproven
// says: pitch
__global__ void pitched(float* out, int width, int height, int pitch) {
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  if (x < width && y < height) out[y * pitch + x] = 0;
}

// launch: --block=16,16
// expect: ok
__global__ void pitched_in_bytes(char* out, int width, int height, size_t pitch) {
  __builtin_assume(width > 0 && pitch >= width * sizeof(float));
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  if (x < width && y < height) reinterpret_cast<float*>(out + y * pitch)[x] = 0;
}

// launch: --block=64
// expect: ok
__global__ void rotates_pairs(float* x, int heads, int width) {
  __builtin_assume(heads > 0 && width > 0 && width % 2 == 0 && heads <= 64 && width <= 256);
  const int half = width / 2;
  for (int i = threadIdx.x; i < heads * half; i += blockDim.x) {
    float* const head = x + ((size_t)blockIdx.x * heads + i / half) * width;
    const float first = head[i % half], second = head[i % half + half];
    head[i % half] = second;
    head[i % half + half] = -first;
  }
}

// launch:
// expect: ok
__global__ void reverses_four_axes(const float* in, float* out, int a, int b, int c, int d) {
  __builtin_assume(a > 0 && b > 0 && c > 0 && d > 0);
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= a * b * c * d) return;
  out[((i % d * c + i / d % c) * b + i / (c * d) % b) * a + i / (b * c * d) % a] = in[i];
}

using Tile = nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float>;

// launch: --block=128
// expect: ok
__global__ void each_warp_stores_a_tile(float* out) {
  __shared__ float staged[16][64];
  Tile tile;
  nvcuda::wmma::fill_fragment(tile, 0);
  nvcuda::wmma::store_matrix_sync(&staged[0][threadIdx.x / 32 * 16], tile, 64, nvcuda::wmma::mem_row_major);
  __syncthreads();
  out[threadIdx.x] = staged[threadIdx.x / 64][threadIdx.x % 64];
}

// launch: --block=128
// expect: race
__global__ void tiles_are_read_too_soon(float* out) {
  __shared__ float staged[16][64];
  Tile tile;
  nvcuda::wmma::fill_fragment(tile, 0);
  nvcuda::wmma::store_matrix_sync(&staged[0][threadIdx.x / 32 * 16], tile, 64, nvcuda::wmma::mem_row_major);
  out[threadIdx.x] = staged[threadIdx.x / 64][threadIdx.x % 64];  // <- here
}
