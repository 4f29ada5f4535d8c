#include <numeric>

#include "../sample.hpp"
#include "kernels.oxide.hpp"

int main() {
  auto ctx = oxide::Context::best_available();
  auto stream = ctx.default_stream();
  auto module = kernels::load(ctx);

  oxide::LaunchConfig config{.block_dim = 256};
  config.grid_dim = module.sum_max_blocks(config);

  const auto host = sample::random_integers<float>(300'000, 0, 9);
  const auto in = oxide::DeviceBuffer<float>::from_host(stream, host);
  auto partials = oxide::DeviceBuffer<float>::uninitialized(stream, config.grid_dim.x);
  auto total = oxide::DeviceBox<float>::zeroed(stream);

  module.sum(stream, config, in, partials, total);
  return sample::verdict("grid reduction", ctx, total.to_host(stream) == std::reduce(host.begin(), host.end()));
}
