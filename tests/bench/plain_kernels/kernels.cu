// Kernels as people first write them. oxide compiles this file, and so does nvcc, with no checks.
#ifdef __NVCC__
#include "unchecked.hpp"
#else
#include <oxide/device.hpp>
#define KERNEL [[oxide::kernel]]
#define KERNEL_WITH_BLOCK(...) [[oxide::kernel, oxide::block(__VA_ARGS__)]]
#define SHARED static
#endif

using namespace oxide;
using namespace oxide::thread;

KERNEL void naive_sgemm(Slice<const float> a, Slice<const float> b, Slice<float> c, int m, int n, int k) {
  const int row = blockIdx_y() * blockDim_y() + threadIdx_y();
  const int col = blockIdx_x() * blockDim_x() + threadIdx_x();
  if (row >= m || col >= n) return;
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];
  c[row * n + col] = sum;
}

KERNEL_WITH_BLOCK(16, 16)
void tiled_sgemm(Slice<const float> a, Slice<const float> b, Slice<float> c, int m, int n, int k) {
  SHARED SharedArray<float, 16 * 16> a_tile;
  SHARED SharedArray<float, 16 * 16> b_tile;
  const int x = threadIdx_x();
  const int y = threadIdx_y();
  const int row = blockIdx_y() * 16 + y;
  const int col = blockIdx_x() * 16 + x;
  float sum = 0;
  for (int first = 0; first < k; first += 16) {
    a_tile[y * 16 + x] = row < m && first + x < k ? a[row * k + first + x] : 0.0f;
    b_tile[y * 16 + x] = first + y < k && col < n ? b[(first + y) * n + col] : 0.0f;
    sync_threads();
    for (int i = 0; i < 16; ++i) sum += a_tile[y * 16 + i] * b_tile[i * 16 + x];
    sync_threads();
  }
  if (row < m && col < n) c[row * n + col] = sum;
}

/// Each thread keeps 8 x 8 results in registers.
KERNEL_WITH_BLOCK(256)
void blocked_sgemm(Slice<const float> a, Slice<const float> b, Slice<float> c, int m, int n, int k) {
  SHARED SharedArray<float, 8 * 128> a_tile;
  SHARED SharedArray<float, 8 * 128> b_tile;
  const int t = threadIdx_x();
  const int top = blockIdx_y() * 128;
  const int left = blockIdx_x() * 128;
  float sums[8][8] = {};
  for (int first = 0; first < k; first += 8) {
    for (int j = 0; j < 4; ++j) {
      const int i = j * 256 + t;
      a_tile[i] = top + i / 8 < m && first + i % 8 < k ? a[(top + i / 8) * k + first + i % 8] : 0.0f;
      b_tile[i] = first + i / 128 < k && left + i % 128 < n ? b[(first + i / 128) * n + left + i % 128] : 0.0f;
    }
    sync_threads();
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      for (int y = 0; y < 8; ++y) {
        for (int x = 0; x < 8; ++x) sums[y][x] += a_tile[(y * 16 + t / 16) * 8 + i] * b_tile[i * 128 + x * 16 + t % 16];
      }
    }
    sync_threads();
  }
  for (int y = 0; y < 8; ++y) {
    for (int x = 0; x < 8; ++x) {
      const int row = top + y * 16 + t / 16;
      const int col = left + x * 16 + t % 16;
      if (row < m && col < n) c[row * n + col] = sums[y][x];
    }
  }
}

KERNEL void stencil(Slice<const float> in, Slice<float> out, int width, int height) {
  const int x = blockIdx_x() * blockDim_x() + threadIdx_x();
  const int y = blockIdx_y() * blockDim_y() + threadIdx_y();
  if (x < 1 || x >= width - 1 || y < 1 || y >= height - 1) return;
  const int i = y * width + x;
  out[i] = 0.25f * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width]) - in[i];
}

KERNEL void box_filter(Slice<const float> in, Slice<float> out, int width, int height) {
  const int x = blockIdx_x() * blockDim_x() + threadIdx_x();
  const int y = blockIdx_y() * blockDim_y() + threadIdx_y();
  if (x >= width || y >= height) return;
  float sum = 0;
  for (int dy = -2; dy <= 2; ++dy) {
    for (int dx = -2; dx <= 2; ++dx) {
      if (x + dx >= 0 && x + dx < width && y + dy >= 0 && y + dy < height) sum += in[(y + dy) * width + x + dx];
    }
  }
  out[y * width + x] = sum;
}

KERNEL_WITH_BLOCK(32, 8) void transpose(Slice<const float> in, Slice<float> out, int width, int height) {
  SHARED SharedArray<float, 32 * 33> tile;
  int x = blockIdx_x() * 32 + threadIdx_x();
  int y = blockIdx_y() * 32 + threadIdx_y();
  for (int j = 0; j < 32; j += 8) {
    if (x < width && y + j < height) tile[(threadIdx_y() + j) * 33 + threadIdx_x()] = in[(y + j) * width + x];
  }
  sync_threads();
  x = blockIdx_y() * 32 + threadIdx_x();
  y = blockIdx_x() * 32 + threadIdx_y();
  for (int j = 0; j < 32; j += 8) {
    if (x < height && y + j < width) out[(y + j) * height + x] = tile[threadIdx_x() * 33 + threadIdx_y() + j];
  }
}

KERNEL_WITH_BLOCK(256) void reduction(Slice<const float> in, Slice<float> sums, int n) {
  SHARED SharedArray<float, 256> tile;
  const int t = threadIdx_x();
  float sum = 0;
  for (int i = blockIdx_x() * 256 + t; i < n; i += gridDim_x() * 256) sum += in[i];
  tile[t] = sum;
  for (int s = 128; s > 0; s /= 2) {
    sync_threads();
    if (t < s) tile[t] += tile[t + s];
  }
  if (t == 0) sums[blockIdx_x()] = tile[0];
}

KERNEL_WITH_BLOCK(256) void histogram(Slice<const unsigned char> in, Slice<DeviceAtomicU32> counts, int n) {
  SHARED SharedArray<DeviceAtomicU32, 256> bins;
  const int t = threadIdx_x();
  bins[t].store(0, AtomicOrdering::Relaxed);
  sync_threads();
  for (int i = blockIdx_x() * 256 + t; i < n; i += gridDim_x() * 256) bins[in[i]].fetch_add(1, AtomicOrdering::Relaxed);
  sync_threads();
  counts[t].fetch_add(bins[t].load(AtomicOrdering::Relaxed), AtomicOrdering::Relaxed);
}

KERNEL void gather(Slice<const float> in, Slice<const int> indices, Slice<float> out, int n) {
  const int i = blockIdx_x() * blockDim_x() + threadIdx_x();
  if (i < n) out[i] = in[indices[i]];
}

/// Sums `count` elements for each thread, through a column-major table of indices.
KERNEL void gather_sum(Slice<const float> in, Slice<const int> indices, Slice<float> out, int n, int count) {
  const int i = blockIdx_x() * blockDim_x() + threadIdx_x();
  if (i >= n) return;
  float sum = 0;
  for (int j = 0; j < count; ++j) sum += in[indices[j * n + i]];
  out[i] = sum;
}
