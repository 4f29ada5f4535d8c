// The CPU executor beside the plain loops that do the same work.
#include <cmath>
#include <numeric>

#include "bench_block_sums.oxide.hpp"
#include "bench_cpu.oxide.hpp"
#include "report.hpp"

namespace {

using namespace oxide;

constexpr double kAtMostTwice = 0.5;

struct Bench {
  Context ctx = Context::cpu();
  Stream stream = ctx.default_stream();
  std::size_t count;
  LaunchConfig config = LaunchConfig::for_num_elems(count);
  std::vector<float> a = ramp(count, 13), b = ramp(count, 7), expected = std::vector<float>(count);
  DeviceBuffer<float> device_a = DeviceBuffer<float>::from_host(stream, a),
                      device_b = DeviceBuffer<float>::from_host(stream, b),
                      out = DeviceBuffer<float>::zeroed(stream, count);

  static std::vector<float> ramp(std::size_t count, int period) {
    std::vector<float> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<float>(i % period);
    return values;
  }

  template <class Launch, class Loop>
  void compare(const std::string& name, double target, Launch launch, Loop loop) {
    const double seconds = bench::wall_seconds([&] {
      launch();
      stream.sync();
    });
    const double loop_seconds = bench::wall_seconds(loop);
    bench::require(out.to_host(stream) == expected, name);
    bench::report(
        {name + ", 2^" + std::to_string(std::ilogb(count)) + " floats", "a plain loop", seconds, loop_seconds, target});
  }
};

void barrier_free(std::size_t count) {
  Bench bench{.count = count};
  const auto module = bench_cpu::load(bench.ctx);
  const float *a = bench.a.data(), *b = bench.b.data();
  float* out = bench.expected.data();
  bench.compare(
      "3-point stencil", kAtMostTwice,
      [&] { module.smooth(bench.stream, bench.config, bench.device_a, bench.out, static_cast<int>(count)); },
      [=] {
        for (std::size_t i = 1; i + 1 < count; ++i) out[i] = a[i - 1] + a[i] + a[i + 1];
      });
  bench.compare(
      "vecadd", kAtMostTwice,
      [&] { module.vecadd(bench.stream, bench.config, bench.device_a, bench.device_b, bench.out); },
      [=] {
        for (std::size_t i = 0; i < count; ++i) out[i] = a[i] + b[i];
      });
  bench.compare(
      "sigmoid", kAtMostTwice, [&] { module.sigmoid(bench.stream, bench.config, bench.device_a, bench.out); },
      [=] {
        for (std::size_t i = 0; i < count; ++i) out[i] = 1 / (1 + std::exp(-a[i]));
      });
}

void block_sums() {
  constexpr std::size_t kBlock = 256;
  Bench bench{.count = 1 << 20};
  const auto module = bench_block_sums::load(bench.ctx);
  bench.compare(
      "block_sums", 0, [&] { module.block_sums(bench.stream, bench.config, bench.device_a, bench.out); },
      [&] {
        for (std::size_t first = 0; first < bench.count; first += kBlock)
          bench.expected[first / kBlock] = std::accumulate(&bench.a[first], &bench.a[first] + kBlock, 0.0F);
      });
}

}  // namespace

int main() {
  barrier_free(1 << 20);
  barrier_free(1 << 24);
  block_sums();
}
