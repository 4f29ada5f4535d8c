// launch:
// expect: race
// A stride of one block lets each block run into the elements of the next.
__global__ void scale_in_place(float* x, float factor, long long n) {
  __builtin_assume(n >= 0 && n <= (1LL << 40));
  const long long first = (long long)blockIdx.x * blockDim.x + threadIdx.x;
  for (long long i = first; i < n; i += blockDim.x) x[i] *= factor;  // <- here
}
