#include <iostream>

#include "kernels.oxide.hpp"

int main() try {
  auto ctx = oxide::Context::best_available();
  auto stream = ctx.default_stream();
  auto out = oxide::DeviceBuffer<unsigned>::zeroed(stream, 1);
  kernels::load(ctx).last_wins(stream, {.grid_dim = {1}, .block_dim = {8}}, out, 2);
  stream.sync();
} catch (const oxide::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
