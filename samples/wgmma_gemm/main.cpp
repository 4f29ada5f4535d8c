#include "../sample.hpp"
#include "kernels.oxide.hpp"

int main() {
  auto ctx = oxide::Context::best_available();
  if (ctx.architecture() != 90) return sample::skip("an sm_90 GPU");
  auto stream = ctx.default_stream();
  auto module = kernels::load(ctx);

  using oxide::bf16;
  using Half = oxide::Swizzled<bf16>;
  constexpr unsigned kM = 300;
  constexpr unsigned kN = 520;
  constexpr unsigned kK = 392;
  const auto host_a = sample::random_integers<bf16>(kM * kK, -4, 4);
  const auto host_b = sample::random_integers<bf16>(kN * kK, -4, 4);
  const auto a = oxide::DeviceBuffer<bf16>::from_host(stream, host_a);
  const auto b = oxide::DeviceBuffer<bf16>::from_host(stream, host_b);
  auto c = oxide::DeviceBuffer<bf16>::zeroed(stream, kM * kN);

  module.gemm(stream, {.grid_dim = ctx.multiprocessor_count() / 2 * 2, .block_dim = 288},
              oxide::TensorMap<const Half, 64, 128>(a, {kK, kM}), oxide::TensorMap<const Half, 64, 128>(b, {kK, kN}),
              oxide::TensorMap<Half, 64, 16>(c, {kN, kM}), kM, kN, kK);
  return sample::verdict("wgmma GEMM", ctx,
                         c.to_host(stream) == sample::product_with_transpose<bf16>(host_a, host_b, kK));
}
