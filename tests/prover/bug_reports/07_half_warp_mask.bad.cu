// launch: --block=128
// expect: divergent-warp
// Both halves of a warp shuffle with the mask of the lower half, so lanes 16 to 31 are missing from their own mask.
constexpr int kLanes = 16;

template <int LANES>
__device__ float group_max(float v) {
  const unsigned mask = (1u << LANES) - 1;                                            // <- here
  for (int d = LANES / 2; d > 0; d >>= 1) v = fmaxf(v, __shfl_xor_sync(mask, v, d));  // <- here
  return v;
}

__global__ void quantize_groups(const float* x, signed char* q, float* scales, int groups, int group_size) {
  __builtin_assume(groups >= 0 && group_size > 0 && group_size <= 4096);
  const int group = (blockIdx.x * blockDim.x + threadIdx.x) / kLanes;
  const int lane = threadIdx.x % kLanes;
  if (group >= groups) return;
  const size_t base = (size_t)group * group_size;
  float top = 1e-8f;
  for (int i = lane; i < group_size; i += kLanes) top = fmaxf(top, fabsf(x[base + i]));
  const float scale = group_max<kLanes>(top) / 127.f;  // <- here
  if (lane == 0) scales[group] = scale;
  for (int i = lane; i < group_size; i += kLanes) q[base + i] = (signed char)__float2int_rn(x[base + i] / scale);
}
