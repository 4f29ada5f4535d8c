// launch: --block=128
// expect: ok
// A barrier closes each time step, so the staged gains are refilled only after everyone has read them.
constexpr int kChannels = 128;

template <int N>
__global__ void state_scan(const float* x, const float* gain_in, const float* gain_out, float* y, int steps) {
  __builtin_assume(steps >= 0 && steps <= 65536);
  __shared__ float s_in[N];
  __shared__ float s_out[N];
  float state[N] = {};
  for (int t = 0; t < steps; ++t) {
    const size_t row = (size_t)blockIdx.x * steps + t;
    if (threadIdx.x < N) {
      s_in[threadIdx.x] = gain_in[row * N + threadIdx.x];
      s_out[threadIdx.x] = gain_out[row * N + threadIdx.x];
    }
    __syncthreads();
    const float v = x[row * kChannels + threadIdx.x];
    float sum = 0.f;
    for (int n = 0; n < N; ++n) {
      state[n] = 0.9f * state[n] + s_in[n] * v;
      sum += state[n] * s_out[n];
    }
    y[row * kChannels + threadIdx.x] = sum;
    __syncthreads();
  }
}

template __global__ void state_scan<16>(const float*, const float*, const float*, float*, int);
