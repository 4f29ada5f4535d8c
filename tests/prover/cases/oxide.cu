// Kernels of the library's types, where a launcher enforces what the proof assumes.
#include <oxide/device.hpp>
using namespace oxide;
using namespace oxide::thread;

// launch:
// expect: ok
[[oxide::kernel]] void naive_product(Slice<const float> a, Slice<const float> b, Slice<float> c, int m, int n, int k) {
  const int row = blockIdx_y() * blockDim_y() + threadIdx_y(), column = blockIdx_x() * blockDim_x() + threadIdx_x();
  if (row >= m || column >= n) return;
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + column];
  c[row * n + column] = sum;
}

// launch:
// expect: ok
[[oxide::kernel]] void swaps_two_digits(Slice<const float> in, Slice<float> out, int batch, int heads, int tokens,
                                        int width) {
  for (int i = blockIdx_x() * blockDim_x() + threadIdx_x(); i < batch * heads * tokens * width;
       i += gridDim_x() * blockDim_x()) {
    const int token = i / width % tokens, head = i / (width * tokens) % heads, item = i / (width * tokens * heads);
    out[((item * tokens + token) * heads + head) * width + i % width] = in[i];
  }
}

// launch:
// expect: ok
[[oxide::kernel]] void normalises_rows(Slice<float> x, unsigned columns) {
  const DynamicSharedArray<float> partial;
  const auto row = x.subslice(blockIdx_x() * columns, columns);
  const unsigned t = threadIdx_x();
  partial[t] = 0;
  for (unsigned i = t; i < columns; i += blockDim_x()) partial[t] += row[i];
  for (unsigned s = blockDim_x() / 2; s > 0; s /= 2) {
    sync_threads();
    if (t < s) partial[t] += partial[t + s];
  }
  sync_threads();
  for (unsigned i = t; i < columns; i += blockDim_x()) row[i] /= partial[0];
}

// launch:
// expect: ok
[[oxide::kernel]] void reverses_in_place(Slice<int> x) {
  for (const auto i : grid_stride(x.len() / 2)) {
    const int held = x[i];
    x[i] = x[x.len() - 1 - i.get()];
    x[x.len() - 1 - i.get()] = held;
  }
}

// launch:
// expect: race
[[oxide::kernel]] void everyone_writes_one_element(Slice<int> out) { out[0] = 1; }

// launch:
// expect: race
[[oxide::kernel]] void reads_its_neighbour(Slice<float> x) {
  const auto i = index_1d().get();
  if (i + 1 < x.len()) x[i] = x[i + 1];  // <- here
}

// launch:
// expect: race
[[oxide::kernel]] void strides_differ(DisjointSlice<float, Runtime2DIndex> out, unsigned width) {
  if (auto slot = out.get_mut(index_2d_runtime(width + threadIdx_y() % 2))) *slot = 1;  // <- here
}

// launch:
// expect: unproven
// says: width <= pitch
[[oxide::kernel]] void pitched(Slice<float> out, unsigned width, unsigned pitch) {
  const auto x = index_2d_col(), y = index_2d_row();
  if (x < width) out[y * pitch + x] = 0;
}

// launch:
// expect: ok
[[oxide::kernel]] void pitched_as_expected(Slice<float> out, unsigned width, unsigned pitch) {
  expects(pitch >= width);
  const auto x = index_2d_col(), y = index_2d_row();
  if (x < width) out[y * pitch + x] = 0;
}

// launch:
// expect: attribute
[[oxide::kernel]] void expects_the_impossible(int n) { expects(n % 2 == 0 && n % 4 == 1); }

// launch:
// expect: unproven
// says: 256 threads
[[oxide::kernel]] void needs_its_block_shape(Slice<float> out) { out[blockIdx_x() * 256 + threadIdx_x()] = 0; }

// launch:
// expect: out-of-bounds
// says: thread 255 uses index 256
[[oxide::kernel, oxide::block(256)]] void one_past_the_tile(Slice<const float> in) {
  static SharedArray<float, 256> tile;
  if (const auto i = index_1d().get(); i < in.len()) tile[threadIdx_x() + 1] = in[i];  // <- here
}

// launch:
// expect: ok
[[oxide::kernel, oxide::block(256)]] void checked_by_its_argument(unsigned n) {
  static SharedArray<float, 64> tile;
  if (threadIdx_x() < n) tile[threadIdx_x()] = 0;
}

// launch:
// expect: divergent-barrier
[[oxide::kernel, oxide::block(64)]] void returns_before_the_barrier(Slice<float> x) {
  if (index_1d().get() >= x.len()) return;
  sync_threads();  // <- here
}

struct Sum {
  [[oxide::device]] Sum() {}
  float value = 0;
};

// launch:
// expect: ok
[[oxide::kernel]] void arrays_of_its_own(Slice<const float> in, DisjointSlice<float> out) {
  Sum sums[24];
  float weights[40] = {1, 2};
  for (Sum& sum : sums) sum.value = in[0];
  for (unsigned i = 0; i < in.len(); ++i) sums[i % 24].value += weights[i % 40] * in[i];
  if (auto slot = out.get_mut_indexed()) *slot = sums[slot.index() % 24].value;
}

// launch:
// expect: out-of-bounds
[[oxide::kernel]] void one_past_a_local_array(DisjointSlice<float> out) {
  float values[4];
  for (int i = 0; i <= 4; ++i) values[i] = i;  // <- here
  if (auto slot = out.get_mut_indexed()) *slot = values[slot.index() % 4];
}

// launch:
// expect: ok
[[oxide::kernel]] void signed_hash_of_data(Slice<const int> keys, Slice<DeviceAtomicU32> counts) {
  for (const auto i : grid_stride(keys.len())) counts[(keys[i] * 31 + 7) & 255].fetch_add(1);
}

// launch:
// expect: race
// says: before the asynchronous copy has been waited for
[[oxide::kernel, oxide::block(32)]] void reads_the_tile_before_the_wait(TmaDescriptor<const float, 32> in,
                                                                        DisjointSlice<float> out) {
  static SharedArray<float, 32, 128> tile;
  static SharedArray<Barrier, 1> storage;
  auto barrier = TmaBarrierHandle<Uninit>::from_static(storage).init(32);
  if (threadIdx_x() == 0) cp_async_bulk_tensor_1d_g2s(tile, in, 0, barrier);
  auto token = threadIdx_x() == 0 ? barrier.arrive_expect_tx(128) : barrier.arrive();
  const float early = tile[threadIdx_x()];  // <- here
  barrier.wait(token);
  if (auto slot = out.get_mut_indexed()) *slot = early;
}

// launch:
// expect: unproven
// says: it expects 64 bytes, and 128 are loaded
[[oxide::kernel, oxide::block(32)]] void expects_too_few_bytes(TmaDescriptor<const float, 32> in) {
  static SharedArray<float, 32, 128> tile;
  static SharedArray<Barrier, 1> storage;
  auto barrier = TmaBarrierHandle<Uninit>::from_static(storage).init(32);
  if (threadIdx_x() == 0) cp_async_bulk_tensor_1d_g2s(tile, in, 0, barrier);
  barrier.wait(threadIdx_x() == 0 ? barrier.arrive_expect_tx(64) : barrier.arrive());
}

// launch:
// expect: ok
[[oxide::kernel, oxide::block(32)]] void waits_by_parity(TmaDescriptor<const float, 32> in, DisjointSlice<float> out,
                                                         int steps) {
  static SharedArray<float, 32, 128> tile;
  static SharedArray<Barrier, 1> storage;
  auto barrier = TmaBarrierHandle<Uninit>::from_static(storage).init(1);
  float sum = 0;
  for (int step = 0; step < steps; ++step) {
    if (threadIdx_x() == 0) {
      barrier.arrive_expect_tx(128);
      cp_async_bulk_tensor_1d_g2s(tile, in, step * 32, barrier);
    }
    barrier.wait_parity(step % 2);
    sum += tile[31 - threadIdx_x()];
    sync_threads();
  }
  if (auto slot = out.get_mut_indexed()) *slot = sum;
}

// launch:
// expect: race
// says: may have ended
[[oxide::kernel, oxide::block(32), oxide::cluster_launch(2, 1, 1)]] void outlives_its_neighbour(
    DisjointSlice<int> out) {
  static SharedArray<int, 32> tile;
  tile[threadIdx_x()] = 1;
  cluster::cluster_sync();
  const int other = cluster::dsmem_read(tile[threadIdx_x()], cluster::block_rank() ^ 1);  // <- here
  if (auto slot = out.get_mut_indexed()) *slot = other;
}

// launch:
// expect: ok
[[oxide::kernel, oxide::block(64)]] void waits_on_both_sides(TmaDescriptor<const float, 64> in,
                                                             DisjointSlice<float> out) {
  static SharedArray<float, 64, 128> tile;
  static SharedArray<Barrier, 1> storage;
  auto barrier = TmaBarrierHandle<Uninit>::from_static(storage).init(64);
  if (threadIdx_x() == 0) {
    cp_async_bulk_tensor_1d_g2s(tile, in, 0, barrier);
    barrier.wait(barrier.arrive_expect_tx(256));
  } else {
    barrier.wait(barrier.arrive());
  }
  const float first = tile[63 - threadIdx_x()];
  sync_threads();
  if (threadIdx_x() == 0) cp_async_bulk_tensor_1d_g2s(tile, in, 64, barrier);
  barrier.wait(barrier.arrive_expect_tx(threadIdx_x() == 0 ? 256 : 0));
  if (auto slot = out.get_mut_indexed()) *slot = first + tile[threadIdx_x()];
}

// launch:
// expect: divergent-warp
// says: has only 16 lanes
[[oxide::kernel, oxide::block(48)]] void shuffles_from_missing_lanes(DisjointSlice<int> out) {
  const int other = warp::shuffle_xor(int(threadIdx_x()), 16);  // <- here
  if (auto slot = out.get_mut_indexed()) *slot = other;
}

// launch:
// expect: ok
[[oxide::kernel]] void prints_one_of_two_texts(int n) { gpu_printf("%d is %s\n", n, n < 0 ? "negative" : "natural"); }

[[oxide::device]] int depth(int n) { return n <= 0 ? 0 : 1 + depth(n / 2); }

// launch:
// expect: unproven
// says: recursive
[[oxide::kernel]] void recurses(DisjointSlice<int> out, int n) { *out.get_mut_indexed() = depth(n); }

// launch:
// expect: trusted
[[oxide::kernel]] void recurses_on_trust(DisjointSlice<int> out, int n) {
  [[oxide::unsafe("at most 32 calls deep")]] const int levels = depth(n);
  *out.get_mut_indexed() = levels;
}

// launch:
// expect: ok
[[oxide::kernel]] void rotates(Slice<const float> in, Slice<float> out, unsigned shift) {
  if (const auto i = index_1d().get(); i < in.len()) out[(i + shift) % in.len()] = in[i];
}

// launch:
// expect: race
[[oxide::kernel]] void rotates_one_too_many(Slice<float> out) {
  if (const auto i = index_1d().get(); i <= out.len()) out[(i + 1) % out.len()] = 0;  // <- here
}

// launch:
// expect: ok
[[oxide::kernel, oxide::block(48)]] void shuffles_among_the_lanes_it_has(DisjointSlice<int> out) {
  const int other = warp::shuffle_xor(int(threadIdx_x()), 4);
  if (auto slot = out.get_mut_indexed()) *slot = other;
}
