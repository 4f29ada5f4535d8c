#include <oxide/device.hpp>
using namespace oxide;

namespace cg = cooperative_groups;

constexpr unsigned kThreads = 256;

/// Scans each block's run of `values` in place, and leaves the run's total in `totals`.
[[oxide::kernel, oxide::block(kThreads)]]
void scan_runs(DisjointSlice<int> values, Slice<int> totals) {
  const auto slot = values.get_mut_indexed();
  const int scanned = cg::inclusive_scan(cg::this_thread_block(), slot ? *slot : 0);
  if (slot) *slot = scanned;
  if (thread::threadIdx_x() == kThreads - 1) totals[thread::blockIdx_x()] = scanned;
}

/// Adds to each run the scanned total of the runs before it.
[[oxide::kernel, oxide::block(kThreads)]]
void add_earlier_runs(DisjointSlice<int> values, Slice<const int> scanned_totals) {
  const auto run = thread::blockIdx_x();
  if (auto slot = values.get_mut_indexed(); slot && run > 0) *slot += scanned_totals[run - 1];
}
