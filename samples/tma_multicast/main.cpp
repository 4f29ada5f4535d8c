#include "../sample.hpp"
#include "kernels.oxide.hpp"

int main() {
  auto ctx = oxide::Context::best_available();
  if (ctx.is_gpu() && ctx.architecture() != 90) return sample::skip("an sm_90 GPU, or the CPU executor");
  auto stream = ctx.default_stream();
  auto module = kernels::load(ctx);

  constexpr std::size_t kRows = 100;
  const auto host = sample::random_integers<float>(kRows * 32, 0, 9999);
  const auto in = oxide::DeviceBuffer<float>::from_host(stream, host);
  auto copies = oxide::DeviceBuffer<float>::zeroed(stream, kRows * 64);
  module.duplicate(stream, {.grid_dim = {2, (kRows + 31) / 32}, .block_dim = 32},
                   oxide::TensorMap<const float, 32, 16>(in, {32, kRows}),
                   oxide::TensorMap<float, 32, 32>(copies, {64, kRows}));

  std::vector<float> expected(copies.len());
  for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = host[i / 64 * 32 + i % 32];
  return sample::verdict("TMA multicast", ctx, copies.to_host(stream) == expected);
}
