#include <numeric>

#include "../sample.hpp"
#include "kernels.oxide.hpp"

int main() {
  auto ctx = oxide::Context::best_available();
  auto stream = ctx.default_stream();
  auto module = kernels::load(ctx);

  const auto host = sample::random_integers<float>(100'000, 0, 9);
  const auto in = oxide::DeviceBuffer<float>::from_host(stream, host);
  auto total = oxide::DeviceBox<float>::zeroed(stream);

  module.sum(stream, {.grid_dim = 16, .block_dim = 256}, in, total);
  return sample::verdict("reduction", ctx, total.to_host(stream) == std::reduce(host.begin(), host.end()));
}
