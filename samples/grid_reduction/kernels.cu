#include <oxide/device.hpp>
using namespace oxide;

namespace cg = cooperative_groups;

/// Sums `in` in one launch, and in the same order every time. `partials` has an element for each block.
[[oxide::kernel, oxide::block(256), oxide::cooperative]]
void sum(Slice<const float> in, Slice<float> partials, Slice<float> total) {
  const auto block = cg::this_thread_block();
  const auto t = thread::threadIdx_x();

  float mine = 0;
  for (const auto i : thread::grid_stride(in.len())) mine += in[i];
  mine = cg::reduce(block, mine);
  if (t == 0) partials[thread::blockIdx_x()] = mine;

  grid::sync();

  if (thread::blockIdx_x() != 0) return;
  mine = 0;
  for (auto i = t; i < thread::gridDim_x(); i += 256) mine += partials[i];
  mine = cg::reduce(block, mine);
  if (t == 0) total[0] = mine;
}
