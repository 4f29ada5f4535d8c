#include <oxide/device.hpp>

using namespace oxide;

[[oxide::kernel]] void vecadd(Slice<const float> a, Slice<const float> b, DisjointSlice<float> c) {
  if (auto slot = c.get_mut_indexed()) *slot = a[slot.index()] + b[slot.index()];
}

[[oxide::kernel]] void smooth(Slice<const float> in, Slice<float> out, int n) {
  const int i = thread::blockIdx_x() * thread::blockDim_x() + thread::threadIdx_x();
  if (i > 0 && i < n - 1) out[i] = in[i - 1] + in[i] + in[i + 1];
}

[[oxide::kernel]] void sigmoid(Slice<const float> in, DisjointSlice<float> out) {
  if (auto slot = out.get_mut_indexed()) *slot = 1 / (1 + math::exp(-in[slot.index()]));
}
