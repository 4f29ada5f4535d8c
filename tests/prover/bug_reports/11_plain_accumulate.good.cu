// launch: --block=256
// expect: ok
// The gradient that the views of one point share is updated with atomic additions.
constexpr int kTerms = 4;

__device__ float basis_term(const float* dir, int k) { return k == 0 ? 0.28f : 0.49f * dir[k - 1]; }

__global__ void color_backward(const float* dirs, const float* grad_color, float* grad_coeff, int views, int points) {
  __builtin_assume(views > 0 && views <= 64 && points > 0 && points <= (1 << 22));
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= views * points) return;
  const int point = i % points;
  const float g = grad_color[i];
  for (int k = 0; k < kTerms; ++k) {
    const float term = g * basis_term(dirs + 3 * i, k);
    atomicAdd(&grad_coeff[point * kTerms + k], term);
  }
}
