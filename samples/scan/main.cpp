#include <numeric>

#include "../sample.hpp"
#include "kernels.oxide.hpp"

/// An inclusive scan of any length, in place.
static void scan(const kernels::Module& module, const oxide::Stream& stream, oxide::DeviceBuffer<int>& values) {
  const auto config = oxide::LaunchConfig::for_num_elems(values.len());
  auto totals = oxide::DeviceBuffer<int>::uninitialized(stream, config.grid_dim.x);
  module.scan_runs(stream, config, values, totals);
  if (totals.len() <= 1) return;
  scan(module, stream, totals);
  module.add_earlier_runs(stream, config, values, totals);
}

int main() {
  auto ctx = oxide::Context::best_available();
  auto stream = ctx.default_stream();

  auto host = sample::random_integers<int>(70'000, -9, 9);
  auto values = oxide::DeviceBuffer<int>::from_host(stream, host);
  scan(kernels::load(ctx), stream, values);

  std::inclusive_scan(host.begin(), host.end(), host.begin());
  return sample::verdict("scan", ctx, values.to_host(stream) == host);
}
