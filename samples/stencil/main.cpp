#include <algorithm>

#include "../sample.hpp"
#include "kernels.oxide.hpp"

int main() {
  auto ctx = oxide::Context::best_available();
  auto stream = ctx.default_stream();
  auto module = kernels::load(ctx);

  constexpr int kHeight = 45;
  constexpr int kWidth = 70;
  const auto image = sample::random_integers<float>(kHeight * kWidth, 0, 255);
  const auto in = oxide::DeviceBuffer<float>::from_host(stream, image);
  auto out = oxide::DeviceBuffer<float>::zeroed(stream, image.size());
  module.laplacian(stream, {.grid_dim = {(kWidth + 31) / 32, (kHeight + 7) / 8}, .block_dim = {32, 8}},
                   in.shaped(kHeight, kWidth), out);

  const auto at = [&](int y, int x) {
    return image[std::clamp(y, 0, kHeight - 1) * kWidth + std::clamp(x, 0, kWidth - 1)];
  };
  std::vector<float> expected;
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      expected.push_back(at(y - 1, x) + at(y + 1, x) + at(y, x - 1) + at(y, x + 1) - 4 * at(y, x));
    }
  }
  return sample::verdict("stencil", ctx, out.to_host(stream) == expected);
}
