// Thrust fills a vector, an oxide kernel changes it, and Thrust sums it.
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sequence.h>

#include "../sample.hpp"
#include "kernels.oxide.hpp"

int main() {
  if (oxide::Context::gpu_count() == 0) return sample::skip("a GPU");
  const oxide::Context ctx(0);
  const auto loaded = kernels::load(ctx);

  constexpr long kCount = 100'000;
  thrust::device_vector<long> values(kCount);
  thrust::sequence(values.begin(), values.end(), 1);

  // Thrust works on CUDA's default stream, which is the context's default stream too.
  const auto view = oxide::DeviceView<long>::from_raw(ctx, values.data().get(), values.size());
  loaded.square(ctx.default_stream(), oxide::LaunchConfig::for_num_elems(view.len()), view);

  const long sum = thrust::reduce(values.begin(), values.end());
  return sample::verdict("a Thrust vector", ctx, sum == kCount * (kCount + 1) * (2 * kCount + 1) / 6);
}
