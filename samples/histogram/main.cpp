#include "../sample.hpp"
#include "kernels.oxide.hpp"

int main() {
  auto ctx = oxide::Context::best_available();
  auto stream = ctx.default_stream();
  auto module = kernels::load(ctx);

  const auto host = sample::random_integers<std::uint8_t>(100'000, 0, 255);
  const auto bytes = oxide::DeviceBuffer<std::uint8_t>::from_host(stream, host);
  auto bins = oxide::DeviceBuffer<std::uint32_t>::zeroed(stream, 256);
  module.histogram(stream, {.grid_dim = 8, .block_dim = 256}, bytes, bins);

  std::vector<std::uint32_t> expected(bins.len());
  for (const auto byte : host) ++expected[byte];
  return sample::verdict("histogram", ctx, bins.to_host(stream) == expected);
}
