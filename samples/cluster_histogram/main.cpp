#include "../sample.hpp"
#include "kernels.oxide.hpp"

int main() {
  auto ctx = oxide::Context::best_available();
  if (ctx.is_gpu() && ctx.architecture() < 90) return sample::skip("sm_90 or later, or the CPU executor");
  auto stream = ctx.default_stream();
  auto module = kernels::load(ctx);

  const auto host = sample::random_integers<std::uint16_t>(100'000, 0, 1023);
  const auto values = oxide::DeviceBuffer<std::uint16_t>::from_host(stream, host);
  auto bins = oxide::DeviceBuffer<std::uint32_t>::zeroed(stream, 1024);
  module.histogram(stream, {.grid_dim = 8, .block_dim = 256}, values, bins);

  std::vector<std::uint32_t> expected(bins.len());
  for (const auto value : host) ++expected[value];
  return sample::verdict("cluster histogram", ctx, bins.to_host(stream) == expected);
}
