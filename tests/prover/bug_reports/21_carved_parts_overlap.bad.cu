// launch: --block=32,4 --shared-bytes=512
// expect: race
// The scales are carved out right after the row's levels, but all 32 lanes store a level, so the spare lanes write over
// the scales.
__device__ void quantize_row(const float* x, int* levels, float* scales, int n) {
  const int lane = threadIdx.x;
  const float v = lane < n ? x[lane] : 0.f;
  float top = fabsf(v);
  for (int d = 4; d > 0; d >>= 1) top = fmaxf(top, __shfl_xor_sync(0xffffffffu, top, d));
  const float scale = fmaxf(top, 1e-8f) / 127.f;
  levels[lane] = __float2int_rn(v / scale);                 // <- here
  if (lane < n && lane % 8 == 0) scales[lane / 8] = scale;  // <- here
}

__global__ void round_trip_reversed(const float* x, float* y, int n) {
  __builtin_assume(n >= 8 && n <= 24 && n % 8 == 0);
  extern __shared__ int pool[];
  int* levels = pool + threadIdx.y * 32;
  float* scales = reinterpret_cast<float*>(levels + n);  // <- here
  const size_t base = ((size_t)blockIdx.x * blockDim.y + threadIdx.y) * n;
  quantize_row(x + base, levels, scales, n);  // <- here
  __syncthreads();
  const int j = n - 1 - (int)threadIdx.x;
  if (j >= 0) y[base + threadIdx.x] = levels[j] * scales[j / 8];
}
