// Runs each transformer kernel on even and odd shapes, in aligned and unaligned views, and checks the results.
#include "../sample.hpp"
#include "cases.hpp"

int main() {
  const auto ctx = oxide::Context::best_available();
  bool right = true;
  for (const std::size_t offset : {0, 1}) {
    const transformer::Cases cases(ctx.default_stream(), offset);
    for (const auto& group :
         {cases.elementwise<float>(5003), cases.elementwise<oxide::bf16>(9001), cases.attention({2, 9, 3, 32}),
          cases.attention({3, 7, 5, 10}), cases.normalization(3, 1), cases.normalization(37, 392),
          cases.normalization(4, 768), cases.normalization(3, 1001), cases.normalization(2, 40'000)}) {
      for (const transformer::Case& step : group) {
        step.enqueue();
        if (step.is_right()) continue;
        std::printf("%s over %zu bytes at offset %zu is wrong\n", step.name.c_str(), step.bytes, offset);
        right = false;
      }
    }
  }
  return sample::verdict("transformer kernels", ctx, right);
}
