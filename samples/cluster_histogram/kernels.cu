#include <oxide/device.hpp>
using namespace oxide;

constexpr unsigned kBlocks = 4;
constexpr unsigned kBinsPerBlock = 256;

/// Counts values below 1024. The bins are spread over the shared memory of a cluster's four blocks.
[[oxide::kernel, oxide::block(kBinsPerBlock), oxide::cluster_launch(kBlocks, 1, 1)]]
void histogram(Slice<const std::uint16_t> values, Slice<DeviceAtomicU32> bins) {
  using enum AtomicOrdering;
  static SharedArray<DeviceAtomicU32, kBinsPerBlock> counts;
  const auto t = thread::threadIdx_x();
  counts[t].store(0, Relaxed);
  cluster::cluster_sync();

  for (const auto i : thread::grid_stride(values.len())) {
    const unsigned bin = values[i];
    cluster::map_shared_rank(counts, bin / kBinsPerBlock)[bin % kBinsPerBlock].fetch_add(1, Relaxed);
  }

  cluster::cluster_sync();
  bins[cluster::block_rank() * kBinsPerBlock + t].fetch_add(counts[t].load(Relaxed), Relaxed);
}
