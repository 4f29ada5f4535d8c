// What lowering leaves in the PTX. FileCheck reads the comments: CHECK at every level, FAST only when optimising.
#include <oxide/device.hpp>
using namespace oxide;

// CHECK: __oxide_manifest[

// CHECK-LABEL: .entry bounded(
// CHECK-DAG: .maxntid 128
// CHECK-DAG: .minnctapersm 3
extern "C" [[oxide::kernel, oxide::launch_bounds(128, 3)]] void bounded() {}

// CHECK-LABEL: .entry exact(
// CHECK-NOT: .maxntid
// CHECK: .reqntid 32, 4, 1
// CHECK-NOT: .maxntid
// CHECK: .reqnctapercluster 2, 1, 1
extern "C" [[oxide::kernel, oxide::launch_bounds(256), oxide::block(32, 4), oxide::cluster_launch(2, 1, 1)]]
void exact() {}

// CHECK-LABEL: .entry proved_by_the_block(
// FAST-NOT: trap
// FAST-NOT: %ntid
extern "C" [[oxide::kernel, oxide::block(256)]] void proved_by_the_block(DisjointSlice<float> out) {
  static SharedArray<float, 256> tile;
  const auto t = thread::threadIdx_x();
  tile[t] = t;
  for (unsigned s = thread::blockDim_x() / 2; s > 0; s /= 2) {
    thread::sync_threads();
    if (t < s) tile[t] += tile[t + s];
  }
  if (auto slot = out.get_mut_indexed()) *slot = tile[t];
}

// CHECK-LABEL: .entry proved_by_expects(
// FAST-NOT: trap
// FAST: ld.global.nc.b32
// FAST-NOT: trap
// FAST: st.global.b32
// FAST-NOT: trap
extern "C" [[oxide::kernel]] void proved_by_expects(Slice<const float> in, DisjointSlice<float> out) {
  expects(in.len() >= out.len());
  if (auto slot = out.get_mut_indexed()) *slot = in[slot.index()];
}

// A write to one slice does not make the kernel read another again.
// CHECK-LABEL: .entry slices_do_not_overlap(
// FAST: ld.global.b32
// FAST-NOT: ld.global.b32
extern "C" [[oxide::kernel]] void slices_do_not_overlap(Slice<int> a, Slice<int> b, Slice<int> c) {
  const auto i = thread::index_1d();
  b[i] = a[i];
  c[i] = a[i];
}

// A barrier does, since another thread may have written in between.
// CHECK-LABEL: .entry barriers_order_slices(
// FAST: ld.global.b32
// FAST: bar.sync
// FAST: bar.sync
// FAST: ld.global.b32
extern "C" [[oxide::kernel, oxide::block(64)]] void barriers_order_slices(Slice<int> flags, DisjointSlice<int> out) {
  const auto block = thread::blockIdx_x();
  const int before = flags[block];
  thread::sync_threads();
  if (thread::threadIdx_x() == 5) flags[block] = before + 1;
  thread::sync_threads();
  if (auto slot = out.get_mut_indexed()) *slot = flags[block] - before;
}

// CHECK-LABEL: .entry unrolled(
// FAST-COUNT-16: ld.global.nc.b32
extern "C" [[oxide::kernel]] void unrolled(Slice<const float> in, DisjointSlice<float> out, int n) {
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += in[i];
  if (auto slot = out.get_mut_indexed()) *slot = sum;
}

// CHECK-LABEL: .entry arrays_in_registers(
// FAST-NOT: .local
extern "C" [[oxide::kernel]] void arrays_in_registers(Slice<const float> in, DisjointSlice<float> out, int n) {
  float sums[8][8] = {};
  for (int i = 0; i < n; i += 16) {
    for (int y = 0; y < 8; ++y) {
      for (int x = 0; x < 8; ++x) sums[y][x] += in[i + y] * in[i + 8 + x];
    }
  }
  float product = 1;
  for (const auto& row : sums) {
    for (const float sum : row) product *= sum;
  }
  if (auto slot = out.get_mut_indexed()) *slot = product;
}

// A plain kernel keeps its checks, and has no place in the manifest.
// CHECK-LABEL: .entry plain(
// CHECK: st.volatile.global.b32 [record + 8]
// CHECK: trap
extern "C" __attribute__((global)) void plain(Slice<float> values, int i) { values[i] = 0; }

// The loop is all that keeps the index in range, and C++ would let it go.
// CHECK-LABEL: .entry endless_loop_stays(
// FAST: Loop Header
extern "C" [[oxide::kernel]] void endless_loop_stays(Slice<const int> in, std::size_t i, DisjointSlice<int> out) {
  for (std::size_t wanted = i; wanted >= in.len();) wanted = i;
  if (auto slot = out.get_mut_indexed()) *slot = in[i];
}

[[oxide::device]] static int change_and_read(int* __restrict__ changed, const int* __restrict__ read) {
  const int before = *read;
  *changed = 7;
  return before + *read;
}

// Nothing proves `__restrict__`, so nothing believes it.
// CHECK-LABEL: .entry restrict_is_not_believed(
// FAST: ld.global.b32
// FAST: st.global.b32
// FAST: ld.global.b32
extern "C" [[oxide::kernel, oxide::block(1)]] void restrict_is_not_believed(Slice<int> a, unsigned i, unsigned j) {
  expects(thread::gridDim_x() == 1);
  a[0] = change_and_read(&a[i], &a[j]);
}

// CHECK-LABEL: .entry unwritten_shared_memory_is_read(
// FAST: ld.shared.b64
// FAST: trap
extern "C" [[oxide::kernel]] void unwritten_shared_memory_is_read(Slice<const int> in, DisjointSlice<int> out) {
  static SharedArray<std::size_t, 1> unwritten;
  if (auto slot = out.get_mut_indexed()) *slot = in[unwritten[0]];
}
