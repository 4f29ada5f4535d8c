// launch: --block=128
// expect: ok
// The loop runs over whole blocks of atoms, and threads past the end add zero, so all make the same number of trips.
constexpr int kThreads = 128;

__device__ void fold(float* buf) {
  __syncthreads();
  for (unsigned half = kThreads / 2; half > 0; half >>= 1) {
    if (threadIdx.x < half) buf[threadIdx.x] += buf[threadIdx.x + half];
    __syncthreads();
  }
}

__global__ void probe_energy(const float* atom_pos, const float* probe_pos, float* energy, int atoms, int probes) {
  __builtin_assume(atoms >= 0 && probes >= 0);
  __shared__ float buf[kThreads];
  const long long first = (long long)blockIdx.x * kThreads;
  const long long stride = (long long)gridDim.x * kThreads;
  for (int p = 0; p < probes; ++p) {
    for (long long base = first; base < atoms; base += stride) {
      const long long j = base + threadIdx.x;
      buf[threadIdx.x] = j < atoms ? 1.f / (1.f + fabsf(atom_pos[j] - probe_pos[p])) : 0.f;
      fold(buf);
      if (threadIdx.x == 0) atomicAdd(&energy[p], buf[0]);
    }
  }
}
