// launch: --block=1024 --grid=4194305
// expect: ok
// The block index is widened before the multiplication, so every thread keeps its own output.
constexpr int kBasis = 4;

__device__ long long flat_thread() { return (long long)blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void weight_edges(const float* basis, const float* weight, float* out, long long edges, int features) {
  __builtin_assume(edges >= 0 && edges <= (1LL << 32));
  __builtin_assume(features > 0 && features <= 4096);
  const long long i = flat_thread();
  if (i >= edges * features) return;
  const long long edge = i / features;
  const int feature = (int)(i % features);
  float acc = 0.f;
  for (int k = 0; k < kBasis; ++k) acc += basis[edge * kBasis + k] * weight[k * features + feature];
  out[i] = acc;
}
