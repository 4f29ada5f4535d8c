#include <oxide/cuda.hpp>
// CUDA's headers come first.
#include <cstdio>
#include <oxide/host.hpp>

__global__ void count_up(int* values) { values[threadIdx.x] = static_cast<int>(threadIdx.x); }

[[oxide::kernel]]
void größer(oxide::DisjointSlice<int> values) {
  if (auto slot = values.get_mut_indexed()) *slot += 10;
}

int main() {
  auto ctx = oxide::Context::best_available();
  auto stream = ctx.default_stream();
  auto values = oxide::DeviceBuffer<int>::zeroed(stream, 3);
  if (ctx.is_gpu()) {
    count_up<<<1, 3, 0, stream.native_handle()>>>(values.data());
  } else {
    values.copy_from_host(stream, std::vector<int>{0, 1, 2});
  }
  oxide::launch<größer>(stream, oxide::LaunchConfig::for_num_elems(values.len()), values);
  for (const int value : values.to_host(stream)) std::printf("%d ", value);
}
