#include "../sample.hpp"
#include "kernels.oxide.hpp"

int main() {
  auto ctx = oxide::Context::best_available();
  if (ctx.architecture() != 100) return sample::skip("an sm_100 GPU");
  auto stream = ctx.default_stream();
  auto module = kernels::load(ctx);

  using oxide::bf16;
  using Operand = oxide::TensorMap<const oxide::Swizzled<bf16>, 64, 128>;
  constexpr unsigned kM = 200;
  constexpr unsigned kN = 300;
  constexpr unsigned kK = 264;
  const auto host_a = sample::random_integers<bf16>(kM * kK, -4, 4);
  const auto host_b = sample::random_integers<bf16>(kN * kK, -4, 4);
  const auto a = oxide::DeviceBuffer<bf16>::from_host(stream, host_a);
  const auto b = oxide::DeviceBuffer<bf16>::from_host(stream, host_b);
  auto c = oxide::DeviceBuffer<float>::zeroed(stream, kM * kN);

  module.gemm(stream, {.grid_dim = {(kN + 127) / 128, (kM + 127) / 128}, .block_dim = 128}, Operand(a, {kK, kM}),
              Operand(b, {kK, kN}), c, kM, kN, kK);
  return sample::verdict("tcgen05 GEMM", ctx,
                         c.to_host(stream) == sample::product_with_transpose<float>(host_a, host_b, kK));
}
