// launch: --block=256
// expect: race
// The last steps of the reduction count on a warp running in lockstep, which volatile does not provide.
constexpr int kThreads = 256;

template <typename T>
__device__ void finish_in_warp(volatile T* s, int t) {
#pragma unroll
  for (int d = 32; d > 0; d >>= 1) {
    const T v = s[t] + s[t + d];  // <- here
    s[t] = v;                     // <- here
  }
}

__global__ void dot_partials(const float* a, const float* b, float* partials, int n) {
  __builtin_assume(n >= 0);
  __shared__ float s[kThreads];
  const int t = threadIdx.x;
  const int i = blockIdx.x * kThreads + t;
  s[t] = i < n ? a[i] * b[i] : 0.f;
  __syncthreads();
  for (int d = kThreads / 2; d > 32; d >>= 1) {
    if (t < d) s[t] += s[t + d];
    __syncthreads();
  }
  if (t < 32) finish_in_warp(s, t);  // <- here
  if (t == 0) partials[blockIdx.x] = s[0];
}
