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
  std::vector<float> expected(4);
  for (std::size_t i = 0; i < host.size(); ++i) expected[i / 256] += host[i];

  const auto in = oxide::DeviceBuffer<float>::from_host(stream, host);
  auto sums = oxide::DeviceBuffer<float>::zeroed(stream, expected.size());
  module.block_sums(stream, oxide::LaunchConfig::for_num_elems(in.len()), in, sums);

  const bool right = sums.to_host(stream) == expected;
  std::printf("block_sums of %zu elements on %s: %s\n", in.len(), ctx.name().c_str(), right ? "right" : "WRONG");
  return right ? 0 : 1;
}
