#include "../sample.hpp"
#include "kernels.oxide.hpp"

int main() {
  auto ctx = oxide::Context::best_available();
  auto stream = ctx.default_stream();
  auto module = kernels::load(ctx);

  auto greeters = oxide::DeviceBox<std::uint32_t>::zeroed(stream);
  module.hello(stream, {.grid_dim = 2, .block_dim = 3}, greeters);
  return sample::verdict("hello", ctx, greeters.to_host(stream) == 6);
}
