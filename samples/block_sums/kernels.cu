#include <oxide/device.hpp>
using namespace oxide;

/// Sums each run of 256 elements. No witness types: the prover finds that the writes are disjoint.
[[oxide::kernel, oxide::block(256)]]
void block_sums(Slice<const float> in, Slice<float> sums) {
  static SharedArray<float, 256> tile;
  const auto t = thread::threadIdx_x();
  const auto i = thread::index_1d().get();
  tile[t] = i < in.len() ? in[i] : 0.0f;
  for (unsigned s = 128; s > 0; s /= 2) {
    thread::sync_threads();
    if (t < s) tile[t] += tile[t + s];
  }
  if (t == 0) sums[thread::blockIdx_x()] = tile[0];
}
