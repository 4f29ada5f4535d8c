#include <iostream>
#include <vector>

#include "kernels.oxide.hpp"

int main() {
  auto ctx = oxide::Context::best_available();
  auto stream = ctx.default_stream();
  auto module = kernels::load(ctx);

  const auto x = oxide::DeviceBuffer<float>::from_host(stream, std::vector<float>{1, 2, 3, 4});
  auto y = oxide::DeviceBuffer<float>::from_host(stream, std::vector<float>{10, 20, 30, 40});
  module.saxpy(stream, oxide::LaunchConfig::for_num_elems(y.len()), 2.0F, x, y);

  std::cout << "2 * x + y =";
  for (const float value : y.to_host(stream)) std::cout << ' ' << value;
  std::cout << ", on " << ctx.name() << '\n';
}
