// launch: --block=1024 --grid=4194305
// expect: race
// The thread index is computed in 32 bits and only then widened, so the last block wraps round onto the first block's
// outputs.
constexpr int kBasis = 4;

__device__ long long flat_thread() {
  return blockIdx.x * blockDim.x + threadIdx.x;  // <- here
}

__global__ void weight_edges(const float* basis, const float* weight, float* out, long long edges, int features) {
  __builtin_assume(edges >= 0 && edges <= (1LL << 32));
  __builtin_assume(features > 0 && features <= 4096);
  const long long i = flat_thread();  // <- here
  if (i >= edges * features) return;
  const long long edge = i / features;
  const int feature = (int)(i % features);
  float acc = 0.f;
  for (int k = 0; k < kBasis; ++k) acc += basis[edge * kBasis + k] * weight[k * features + feature];
  out[i] = acc;  // <- here
}
