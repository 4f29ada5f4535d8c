// launch: --block=32,4
// expect: race
// The barrier comes before the asynchronous copy of the bias is waited for, and a later wait covers only a thread's own
// copies.
#include <cuda_pipeline.h>

constexpr int kCols = 32, kRows = 4;

__global__ void add_bias(const float* x, const float* bias, float* y, int rows) {
  __builtin_assume(rows >= 0);
  __shared__ float s_bias[kCols];
  __shared__ float s_x[kRows][kCols];
  const int tx = threadIdx.x, ty = threadIdx.y;
  if (ty == 0) __pipeline_memcpy_async(&s_bias[tx], &bias[tx], sizeof(float));  // <- here
  __pipeline_commit();
  __syncthreads();
  const long long stride = (long long)gridDim.x * kRows;
  for (long long r = (long long)blockIdx.x * kRows + ty; r < rows; r += stride) {
    __pipeline_memcpy_async(&s_x[ty][tx], &x[r * kCols + tx], sizeof(float));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    y[r * kCols + tx] = s_x[ty][tx] + s_bias[tx];  // <- here
  }
}
