#include <cstdio>
#include <numeric>
#include <vector>

#include "kernels.oxide.hpp"

int main() {
  auto ctx = oxide::Context::best_available();
  auto stream = ctx.default_stream();
  auto module = kernels::load(ctx);

  std::vector<float> host(1000);
  std::iota(host.begin(), host.end(), 0.0F);
  const auto a = oxide::DeviceBuffer<float>::from_host(stream, host);
  const auto b = oxide::DeviceBuffer<float>::from_host(stream, host);
  auto c = oxide::DeviceBuffer<float>::zeroed(stream, host.size());

  module.vecadd(stream, oxide::LaunchConfig::for_num_elems(c.len()), a, b, c);

  for (float& value : host) value += value;
  const bool right = c.to_host(stream) == host;
  std::printf("vecadd of %zu elements on %s: %s\n", c.len(), ctx.name().c_str(), right ? "right" : "WRONG");
  return right ? 0 : 1;
}
