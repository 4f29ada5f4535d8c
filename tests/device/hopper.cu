#include <oxide/device.hpp>
using namespace oxide;

[[oxide::kernel, oxide::block(64)]]
void reverse_at_barrier(DisjointSlice<unsigned> out) {
  static SharedArray<Barrier, 1> storage;
  static SharedArray<unsigned, 64> values;
  const auto t = thread::threadIdx_x();
  auto uninit = ManagedBarrier<Uninit>::from_static(storage);
  auto barrier = uninit.init(64);
  values[t] = t;
  auto token = barrier.arrive();
  barrier.wait(token);
  *out.get_mut_indexed() = values[63 - t];
  barrier.inval();
}

[[oxide::kernel, oxide::block(64)]]
void count_at_parity(DisjointSlice<unsigned> out) {
  static SharedArray<Barrier, 1> storage;
  static SharedArray<BlockAtomicU32, 1> arrivals;
  if (thread::threadIdx_x() == 0) arrivals[0].store(0);
  auto barrier = ManagedBarrier<Uninit>::from_static(storage).init(64);
  arrivals[0].fetch_add(1);
  barrier.arrive();
  barrier.wait_parity(0);
  *out.get_mut_indexed() = arrivals[0].load();
}

[[oxide::kernel, oxide::block(32)]]
void read_next_block(DisjointSlice<unsigned> by_slice, DisjointSlice<unsigned> by_element) {
  static SharedArray<unsigned, 32> values;
  const auto t = thread::threadIdx_x();
  const auto next = (cluster::block_rank() + 1) % cluster::cluster_size();
  values[t] = 100 * thread::blockIdx_x() + t;
  cluster::cluster_sync();
  *by_slice.get_mut_indexed() = cluster::map_shared_rank(values, next)[t];
  *by_element.get_mut_indexed() = t < 16 ? cluster::dsmem_read(values[t], next) : cluster::dsmem_read(&values[t], next);
  cluster::cluster_sync();
}

/// Lets `load` fill a box of 16 floats, adds 1000 to each, and lets `store` write them out.
template <class Tile, class Load, class Store>
[[oxide::device]] void through_tile(Load load, Store store) {
  static SharedArray<Barrier, 1> storage;
  static Tile tile;
  const auto t = thread::threadIdx_x();
  auto barrier = TmaBarrierHandle<Uninit>::from_static(storage).init(16);
  auto token = t == 0 ? barrier.arrive_expect_tx(16 * sizeof(float)) : barrier.arrive();
  if (t == 0) load(tile, barrier);
  barrier.wait(token);
  tile[t] += 1000;
  fence_proxy_async();
  thread::sync_threads();
  if (t == 0) {
    store(tile);
    cp_async_bulk_commit_group();
    cp_async_bulk_wait_group<0>();
  }
}

#define BOX_KERNEL(rank, Tile, box, ...)                                                                       \
  [[oxide::kernel, oxide::block(16)]] void move_box_##rank(TmaDescriptor<const float, box> in,                 \
                                                           TmaDescriptor<float, box> out) {                    \
    expects(thread::gridDim_x() == 1);                                                                         \
    through_tile<Tile>(                                                                                        \
        [&](auto& tile, auto& barrier) { cp_async_bulk_tensor_##rank##_g2s(tile, in, __VA_ARGS__, barrier); }, \
        [&](auto& tile) { cp_async_bulk_tensor_##rank##_s2g(tile, out, __VA_ARGS__); });                       \
  }
#define LIST(...) __VA_ARGS__
BOX_KERNEL(1d, LIST(SharedArray<float, 16, 128>), 16, 4)
BOX_KERNEL(2d, LIST(SharedTile<float, 4, 4>), LIST(4, 4), 4, 1)
BOX_KERNEL(3d, LIST(SharedTile<float, 4, 2, 2>), LIST(4, 2, 2), 4, 1, 2)
BOX_KERNEL(4d, LIST(SharedTile<float, 4, 2, 1, 2>), LIST(4, 2, 1, 2), 4, 1, 2, 0)
BOX_KERNEL(5d, LIST(SharedTile<float, 4, 1, 2, 1, 2>), LIST(4, 1, 2, 1, 2), 4, 1, 2, 0, 3)

[[oxide::kernel, oxide::block(32), oxide::cluster_launch(2, 1, 1)]]
void multicast(TmaDescriptor<const float, 8, 4> in, DisjointSlice<float> out) {
  static SharedArray<Barrier, 1> storage;
  static SharedTile<float, 8, 4> tile;
  const auto t = thread::threadIdx_x();
  auto barrier = TmaBarrierHandle<Uninit>::from_static(storage).init(32);
  auto token = t == 0 ? barrier.arrive_expect_tx(tile.bytes()) : barrier.arrive();
  cluster::cluster_sync();
  if (t == 0 && cluster::block_rank() == 0) cp_async_bulk_tensor_2d_g2s_multicast(tile, in, 0, -1, barrier, 0b11);
  barrier.wait(token);
  *out.get_mut_indexed() = tile[t];
  cluster::cluster_sync();
}

/// Sums `taken` tiles of 16 rows, after `filled` of them were asked for.
template <class T, unsigned Width>
[[oxide::kernel, oxide::block(96)]] void sum_tiles(TmaDescriptor<const T, Width, 16> in, unsigned filled,
                                                   unsigned taken, DisjointSlice<float> out) {
  using Ring = Pipeline<SharedTile<T, Width, 16>, 3, 2>;
  const DynamicSharedArray<typename Ring::Storage> storage;
  const auto t = thread::threadIdx_x();
  auto ring = Ring::init(storage[0]);
  if (ring.is_producer()) {
    for (unsigned i = 0; i < filled; ++i) ring.produce().fill(tma_box(in, 0, i * 16));
  } else if (ring.is_consumer()) {
    float sum = 0;
    for (unsigned i = 0; i < taken; ++i) {
      auto stage = ring.consume();
      sum += stage.tile()(t % 4 * (Width / 4) + 1, t / 4);
      stage.release();
    }
    *out.get_mut_indexed() = sum;
  }
  ring.close();
}
[[oxide::kernel]] constexpr auto sum_plain_tiles = sum_tiles<float, 8>;
[[oxide::kernel]] constexpr auto sum_tiles_swizzled_32 = sum_tiles<Swizzled<float>, 8>;
[[oxide::kernel]] constexpr auto sum_tiles_swizzled_64 = sum_tiles<Swizzled<float>, 16>;
[[oxide::kernel]] constexpr auto sum_tiles_swizzled_128 = sum_tiles<Swizzled<float>, 32>;

[[oxide::kernel, oxide::block(32)]]
void produce_from(TmaDescriptor<const float, 4> in, unsigned producer) {
  using Ring = Pipeline<SharedTile<float, 4>, 1>;
  static Ring::Storage storage;
  auto ring = Ring::init(storage);
  if (thread::threadIdx_x() == producer) ring.produce().fill(tma_box(in, 0));
  ring.close();
}
