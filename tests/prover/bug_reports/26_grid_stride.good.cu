// launch:
// expect: ok
// A stride of the whole grid keeps the threads apart for every launch.
__global__ void scale_in_place(float* x, float factor, long long n) {
  __builtin_assume(n >= 0 && n <= (1LL << 40));
  const long long first = (long long)blockIdx.x * blockDim.x + threadIdx.x;
  for (long long i = first; i < n; i += (long long)gridDim.x * blockDim.x) x[i] *= factor;
}
