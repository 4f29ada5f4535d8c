// cuBLAS multiplies oxide's buffers on an oxide stream, and a kernel on another stream takes the product.
#include <cublas_v2.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "../sample.hpp"
#include "kernels.oxide.hpp"

static void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

int main() {
  if (oxide::Context::gpu_count() == 0) return sample::skip("a GPU");
  const oxide::Context ctx(0);
  const auto module = kernels::load(ctx);
  const auto blas_stream = ctx.new_stream();
  const auto stream = ctx.new_stream();

  cublasHandle_t blas = nullptr;
  check(cublasCreate(&blas));
  const std::unique_ptr<cublasContext, decltype(&cublasDestroy)> owner(blas, cublasDestroy);
  check(cublasSetStream(blas, blas_stream.native_handle()));

  constexpr int kSize = 256;
  const auto host_a = sample::random_integers<float>(kSize * kSize, -4, 4);
  const auto host_b = sample::random_integers<float>(kSize * kSize, -4, 4);
  const auto a = oxide::DeviceBuffer<float>::from_host(stream, host_a);
  const auto b = oxide::DeviceBuffer<float>::from_host(stream, host_b);
  auto c = oxide::DeviceBuffer<float>::zeroed(stream, kSize * kSize);

  // Naming the buffers orders the product after the uploads, and the kernel after the product.
  oxide::run_foreign(blas_stream, {oxide::reads(a), oxide::reads(b), oxide::writes(c)}, [&] {
    const float one = 1;
    const float zero = 0;
    check(cublasSgemm(blas, CUBLAS_OP_T, CUBLAS_OP_N, kSize, kSize, kSize, &one, b.data(), kSize, a.data(), kSize,
                      &zero, c.data(), kSize));
  });
  module.relu(stream, oxide::LaunchConfig::for_num_elems(c.len()), c);

  auto expected = sample::product_with_transpose<float>(host_a, host_b, kSize);
  for (float& value : expected) value = std::max(value, 0.0F);
  return sample::verdict("a cuBLAS product", ctx, c.to_host(stream) == expected);
}
