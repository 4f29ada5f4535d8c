// Times `oxide::transform` against Thrust, and `oxide::reduce_into` against CUB.
// First, since the timer uses the CUDA runtime's header.
#include <oxide/cuda.hpp>

#include <cmath>

#include "gpu_timer.hpp"
#include "peers.hpp"
#include "sample.hpp"
#include "transformer/elementwise.hpp"

using namespace oxide;

namespace {

struct Size {
  std::string name;
  std::size_t count;
  /// How many elements into its buffer each view starts.
  std::size_t offset = 0;
  double transform_target = 0;
  double reduce_target = 0;
};

DeviceView<float> random_view(const Stream& stream, const Size& size) {
  return DeviceBuffer<float>::from_host(stream, sample::random_integers<float>(size.offset + size.count, -2, 2))
      .view(size.offset, size.count);
}

void time_transform(const Stream& stream, const Size& size, const DeviceView<float>& x) {
  constexpr float kBias = 0.25f;
  const auto skip = random_view(stream, size);
  const auto out = DeviceBuffer<float>::zeroed(stream, size.offset + size.count).view(size.offset, size.count);
  const double seconds = bench::gpu_seconds(stream.native_handle(), [&] {
    transform(stream, out, [](float a, float b) { return transformer::gelu_of<float>(a + kBias) + b; }, x, skip);
  });
  const auto ours = out.to_host(stream);

  for (const bool wait : {true, false}) {
    const double peer_seconds = bench::gpu_seconds(stream.native_handle(), [&] {
      thrust_bias_gelu_residual(stream.native_handle(), wait, out.data(), x.data(), kBias, skip.data(), size.count);
    });
    bench::require(
        std::ranges::equal(ours, out.to_host(stream), [](float a, float b) { return std::abs(a - b) < 1e-5f; }),
        "transform");
    bench::report({"bias, GELU and residual, " + size.name, wait ? "three Thrust calls" : "Thrust with par_nosync",
                   seconds, peer_seconds, wait ? size.transform_target : 0});
  }
}

void time_reduce(const Stream& stream, const Size& size, const DeviceView<float>& x) {
  auto ours = DeviceBox<float>::zeroed(stream);
  auto theirs = DeviceBox<float>::zeroed(stream);
  std::size_t scratch_bytes = 0;
  cub_sum(stream.native_handle(), nullptr, scratch_bytes, theirs.data(), x.data(), size.count);
  auto scratch = DeviceBuffer<char>::zeroed(stream, scratch_bytes);

  const double seconds = bench::gpu_seconds(stream.native_handle(), [&] { reduce_into(stream, ours, x); });
  const double peer_seconds = bench::gpu_seconds(stream.native_handle(), [&] {
    cub_sum(stream.native_handle(), scratch.data(), scratch_bytes, theirs.data(), x.data(), size.count);
  });
  bench::require(ours.to_host(stream) == theirs.to_host(stream), "reduce");
  bench::report({"reduce, " + size.name, "CUB", seconds, peer_seconds, size.reduce_target});
}

}  // namespace

int main() {
  if (!bench::has_gpu()) return 0;
  const Stream stream = Context(0).new_stream();
  for (const Size& size : {Size{"2^26", 1 << 26, 0, 2.2, 0.97}, Size{"2^16", 1 << 16, 0, 3, 1.5}, Size{"1000", 1000},
                           Size{"1000003", 1'000'003}, Size{"50000017 unaligned", 50'000'017, 1}}) {
    const auto x = random_view(stream, size);
    time_transform(stream, size, x);
    time_reduce(stream, size, x);
  }
}
