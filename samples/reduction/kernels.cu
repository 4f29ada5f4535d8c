#include <oxide/device.hpp>
using namespace oxide;

namespace cg = cooperative_groups;

/// Adds all of `in` to `total[0]`, with any number of blocks.
[[oxide::kernel, oxide::block(256)]]
void sum(Slice<const float> in, Slice<DeviceAtomicF32> total) {
  float mine = 0;
  for (const auto i : thread::grid_stride(in.len())) mine += in[i];
  const float block_total = cg::reduce(cg::this_thread_block(), mine);
  if (thread::threadIdx_x() == 0) total[0].fetch_add(block_total, AtomicOrdering::Relaxed);
}
