#include "../sample.hpp"
#include "kernels.oxide.hpp"

int main() {
  auto ctx = oxide::Context::best_available();
  auto stream = ctx.default_stream();
  auto module = kernels::load(ctx);

  constexpr int kM = 50;
  constexpr int kN = 70;
  constexpr int kK = 90;
  const auto host_a = sample::random_integers<float>(kM * kK, -4, 4);
  const auto host_b = sample::random_integers<float>(kN * kK, -4, 4);
  const auto a = oxide::DeviceBuffer<float>::from_host(stream, host_a);
  const auto b = oxide::DeviceBuffer<float>::from_host(stream, host_b);
  auto c = oxide::DeviceBuffer<float>::zeroed(stream, kM * kN);

  module.gemm(stream, {.grid_dim = {(kN + 15) / 16, (kM + 15) / 16}, .block_dim = {16, 16}}, a, b, c, kM, kN, kK);
  return sample::verdict("tiled GEMM", ctx,
                         c.to_host(stream) == sample::product_with_transpose<float>(host_a, host_b, kK));
}
