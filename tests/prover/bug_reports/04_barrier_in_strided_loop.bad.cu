// launch: --block=128
// expect: divergent-barrier
// The grid-stride loop holds barriers, but its trip count differs between threads when the atom count is not a multiple
// of the block size.
constexpr int kThreads = 128;

__device__ void fold(float* buf) {
  __syncthreads();  // <- here
  for (unsigned half = kThreads / 2; half > 0; half >>= 1) {
    if (threadIdx.x < half) buf[threadIdx.x] += buf[threadIdx.x + half];
    __syncthreads();  // <- here
  }
}

__global__ void probe_energy(const float* atom_pos, const float* probe_pos, float* energy, int atoms, int probes) {
  __builtin_assume(atoms >= 0 && probes >= 0);
  __shared__ float buf[kThreads];
  const long long first = (long long)blockIdx.x * kThreads;
  const long long stride = (long long)gridDim.x * kThreads;
  for (int p = 0; p < probes; ++p) {
    for (long long j = first + threadIdx.x; j < atoms; j += stride) {  // <- here
      buf[threadIdx.x] = 1.f / (1.f + fabsf(atom_pos[j] - probe_pos[p]));
      fold(buf);  // <- here
      if (threadIdx.x == 0) atomicAdd(&energy[p], buf[0]);
    }
  }
}
