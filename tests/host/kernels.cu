#include <oxide/device.hpp>

#include "kernel_types.hpp"

using namespace oxide;

[[oxide::kernel]]
void add(Slice<const unsigned> a, Slice<const unsigned> b, DisjointSlice<unsigned> sum) {
  if (auto slot = sum.get_mut_indexed()) *slot = a[slot.index()] + b[slot.index()];
}

/// Two of these with different arguments do not commute, so the result shows their order.
[[oxide::kernel]]
void step(DisjointSlice<unsigned> values, Affine map) {
  if (auto slot = values.get_mut_indexed()) *slot = *slot * static_cast<unsigned>(map.scale) + map.shift;
}

/// Copies only after a long calculation, so that work which fails to wait for it comes first.
[[oxide::kernel]]
void slow_copy(Slice<const unsigned> from, DisjointSlice<unsigned> to, unsigned rounds) {
  auto slot = to.get_mut_indexed();
  if (!slot) return;
  // The sequence never reaches 0, which the compiler cannot tell.
  unsigned state = 1;
  for (unsigned round = 0; round < rounds; ++round) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
  }
  *slot = from[slot.index() + (state == 0)];
}

[[oxide::kernel]]
void report_shape(DisjointSlice<unsigned> blocks, DisjointSlice<unsigned> threads) {
  if (auto slot = blocks.get_mut_indexed()) *slot = thread::gridDim_x();
  if (auto slot = threads.get_mut_indexed()) *slot = thread::blockDim_x();
}

[[oxide::kernel, oxide::block(96)]]
void exact_block(DisjointSlice<unsigned> threads) {
  if (auto slot = threads.get_mut_indexed()) *slot = thread::blockDim_x();
}

[[oxide::kernel, oxide::launch_bounds(64)]]
void bounded_block(DisjointSlice<unsigned> threads) {
  if (auto slot = threads.get_mut_indexed()) *slot = thread::blockDim_x();
}

[[oxide::kernel, oxide::cluster_launch(2, 1, 1)]]
void fixed_cluster(DisjointSlice<unsigned> sizes) {
  if (auto slot = sizes.get_mut_indexed()) *slot = cluster::cluster_size();
}

[[oxide::kernel]]
void any_cluster(DisjointSlice<unsigned> sizes) {
  if (auto slot = sizes.get_mut_indexed()) *slot = cluster::cluster_size();
}

[[oxide::kernel, oxide::cooperative, oxide::block(64)]]
void reverse_in_place(Slice<unsigned> values) {
  const auto i = thread::index_1d().get();
  const unsigned value = i < values.len() ? values[values.len() - 1 - i] : 0;
  grid::sync();
  if (i < values.len()) values[i] = value;
}

[[oxide::kernel]]
void shared_length(DisjointSlice<unsigned> length) {
  DynamicSharedArray<unsigned> memory;
  if (auto slot = length.get_mut_indexed()) *slot = memory.len();
}

[[oxide::kernel]]
void expecting(DisjointSlice<unsigned> out, unsigned long long rows, unsigned long long columns, int depth) {
  expects(depth > 0 && rows * columns * depth == out.len());
  if (auto slot = out.get_mut_indexed()) *slot = 1;
}

[[oxide::kernel]]
void row_sums(MdSlice<const unsigned, 2> matrix, DisjointSlice<unsigned> sums) {
  auto slot = sums.get_mut_indexed();
  if (!slot) return;
  unsigned sum = 0;
  for (std::size_t column = 0; column < matrix.extent(1); ++column) sum += matrix(slot.index(), column);
  *slot = sum;
}

Constant<unsigned> factor;

[[oxide::kernel]]
void scale_by_constant(DisjointSlice<unsigned> values) {
  if (auto slot = values.get_mut_indexed()) *slot *= *factor;
}

[[oxide::kernel]]
void count(Slice<DeviceAtomicU32> counter) {
  counter[0].fetch_add(1, AtomicOrdering::Relaxed);
}

[[oxide::kernel]]
void widen(Slice<const f16> halves, Slice<const bf16> brains, DisjointSlice<float> sums) {
  if (auto slot = sums.get_mut_indexed()) *slot = float(halves[slot.index()]) + float(brains[slot.index()]);
}

/// Copies the box at the origin.
[[oxide::kernel, oxide::block(1)]]
void copy_box(TmaDescriptor<const unsigned, 4, 2> from, TmaDescriptor<unsigned, 4, 2> to) {
  expects(thread::gridDim_x() == 1);
  static SharedTile<unsigned, 4, 2> tile;
  static SharedArray<Barrier, 1> storage;
  auto barrier = TmaBarrierHandle<Uninit>::from_static(storage).init(1);
  cp_async_bulk_tensor_2d_g2s(tile, from, 0, 0, barrier);
  barrier.wait(barrier.arrive_expect_tx(sizeof(unsigned) * 8));
  cp_async_bulk_tensor_2d_s2g(tile, to, 0, 0);
  cp_async_bulk_commit_group();
  cp_async_bulk_wait_group<0>();
}

[[oxide::kernel]]
void assert_positive(int value) {
  gpu_assert(value > 0);
}

[[oxide::kernel]]
void fill_vectors(Slice<unsigned> values) {
  const auto vectors = values.as_vectors<4>();
  if (const auto i = thread::index_1d().get(); i < vectors.len()) vectors[i] = CuSimd<unsigned, 4>::splat(1);
}

[[oxide::kernel]]
void narrow_index(Slice<unsigned> values) {
  const unsigned i = thread::blockIdx_x() * thread::blockDim_x() + thread::threadIdx_x();
  if (i < values.len()) values[i] = i;
}

[[oxide::kernel]]
void swap_lanes(DisjointSlice<unsigned> values) {
  const unsigned neighbour = warp::shuffle_xor(thread::threadIdx_x(), 1);
  if (auto slot = values.get_mut_indexed()) *slot = neighbour;
}

DeviceAtomicU32 latest;

[[oxide::kernel, oxide::block(1)]]
void exchange_latest(unsigned value, DisjointSlice<unsigned> previous) {
  if (auto slot = previous.get_mut_indexed()) *slot = latest.exchange(value, AtomicOrdering::Relaxed);
}
