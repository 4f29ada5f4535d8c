// launch: --block=128
// expect: race
// Skipping a hidden tile also skips the loop's closing barrier, so a fast warp stages the next mask while others still
// inspect this one.
constexpr int kTile = 128;

__device__ bool all_hidden(const float* s_mask) {
  bool hidden = true;
  for (int i = threadIdx.x % 32; i < kTile; i += 32)
    if (s_mask[i] > 0.f) hidden = false;  // <- here
  return __all_sync(0xffffffffu, hidden);
}

__global__ void masked_mix(const float* mask, const float* values, float* out, int tiles) {
  __builtin_assume(tiles >= 0 && tiles <= 4096);
  __shared__ float s_mask[kTile];
  const int tid = threadIdx.x;
  float acc = 0.f;
  for (int t = 0; t < tiles; ++t) {
    s_mask[tid] = mask[((size_t)blockIdx.x * tiles + t) * kTile + tid];  // <- here
    __syncthreads();
    if (all_hidden(s_mask)) continue;  // <- here
    for (int k = 0; k < kTile; ++k) acc += fmaxf(s_mask[k], 0.f) * values[(t * kTile + k) * kTile + tid];
    __syncthreads();
  }
  out[blockIdx.x * kTile + tid] = acc;
}
