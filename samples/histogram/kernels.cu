#include <oxide/device.hpp>
using namespace oxide;

constexpr unsigned kBins = 256;

/// Counts each byte value. A block counts in shared memory, and then adds its counts to `bins`.
[[oxide::kernel, oxide::block(kBins)]]
void histogram(Slice<const std::uint8_t> bytes, Slice<DeviceAtomicU32> bins) {
  using enum AtomicOrdering;
  static SharedArray<BlockAtomicU32, kBins> counts;
  const auto bin = thread::threadIdx_x();
  counts[bin].store(0, Relaxed);
  thread::sync_threads();
  for (const auto i : thread::grid_stride(bytes.len())) counts[bytes[i]].fetch_add(1, Relaxed);
  thread::sync_threads();
  bins[bin].fetch_add(counts[bin].load(Relaxed), Relaxed);
}
