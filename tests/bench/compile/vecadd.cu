// The vecadd sample in plain CUDA.
__global__ void vecadd(const float* a, const float* b, float* c, size_t n) {
  const size_t i = blockIdx.x * static_cast<size_t>(blockDim.x) + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

#ifdef WITH_LAUNCH
void launch(const float* a, const float* b, float* c, size_t n) { vecadd<<<(n + 255) / 256, 256>>>(a, b, c, n); }
#endif
