// Kernels that go wrong unless `mended` is set. A report must name every line that ends in "// reported".
#include <oxide/device.hpp>

using namespace oxide;
using enum AtomicOrdering;
using thread::blockIdx_x, thread::sync_threads, thread::threadIdx_x;

#define KERNEL(name) extern "C" __attribute__((global)) void name([[maybe_unused]] Slice<int> data, bool mended)

template <class Atomic>
[[oxide::device]] Atomic& as_atomic(int& element) {
  return reinterpret_cast<Atomic&>(element);
}

// Shared memory.

KERNEL(read_before_neighbour_writes) {
  static SharedArray<int, 64> tile;
  tile[threadIdx_x()] = 1;  // reported
  if (mended) sync_threads();
  data[threadIdx_x()] = tile[63 - threadIdx_x()];  // reported
}

KERNEL(overwrite_in_next_iteration) {
  static SharedArray<int, 64> tile;
  for (int round = 0; round < 2; ++round) {
    tile[threadIdx_x()] = round;  // reported
    sync_threads();
    data[threadIdx_x()] += tile[threadIdx_x() ^ 1];  // reported
    if (mended) sync_threads();
  }
}

KERNEL(shuffle_orders_nothing) {
  static SharedArray<int, 64> tile;
  tile[threadIdx_x()] = 1;  // reported
  data[threadIdx_x()] = warp::shuffle_xor(1, 1);
  if (mended) warp::sync();
  data[threadIdx_x()] = tile[threadIdx_x() ^ 1];  // reported
}

KERNEL(warp_barrier_orders_one_warp) {
  static SharedArray<int, 64> tile;
  tile[threadIdx_x()] = 1;  // reported
  warp::sync();
  data[threadIdx_x()] = tile[threadIdx_x() ^ (mended ? 16 : 32)];  // reported
}

KERNEL(masked_barriers_chain) {
  const unsigned t = threadIdx_x();
  if (t == 0) data[0] = 1;  // reported
  if (t == 0 || t == 1) warp::sync(0b011);
  if (mended && (t == 1 || t == 2)) warp::sync(0b110);
  if (t == 2) data[1] = data[0];  // reported
}

KERNEL(named_barrier_hands_over) {
  static SharedArray<int, 32> tile;
  if (threadIdx_x() < 32) {
    if (!mended) NamedBarrier<1, 64>::arrive();
    tile[threadIdx_x()] = 1;  // reported
    if (mended) NamedBarrier<1, 64>::arrive();
  } else {
    NamedBarrier<1, 64>::sync();
    data[threadIdx_x()] = tile[threadIdx_x() - 32];  // reported
  }
}

KERNEL(mbarrier_hands_over) {
  static SharedArray<Barrier, 1> storage;
  auto barrier = ManagedBarrier<Uninit>::from_static(storage).init(64);
  if (mended) data[threadIdx_x()] = 1;
  auto token = barrier.arrive();
  if (!mended) data[threadIdx_x()] = 1;  // reported
  barrier.wait(token);
  data[64 + threadIdx_x()] = data[threadIdx_x() ^ 1];  // reported
}

// Global memory.

KERNEL(bytes_of_one_word) {
  auto* bytes = reinterpret_cast<char*>(&data[0]);
  if (threadIdx_x() == 0) *reinterpret_cast<short*>(bytes) = 1;  // reported
  if (threadIdx_x() == 1) bytes[mended ? 2 : 1] = 1;             // reported
}

KERNEL(one_reader_is_left_behind) {
  const int seen = data[0];  // reported
  if (mended || threadIdx_x() != 5) warp::sync(mended ? ~0U : ~(1U << 5));
  if (threadIdx_x() == 31) data[0] = seen + 1;  // reported
}

KERNEL(block_barrier_orders_one_block) {
  if (threadIdx_x() == 0) data[blockIdx_x()] = 1;  // reported
  mended ? grid::sync() : sync_threads();
  if (threadIdx_x() == 1) data[2 + blockIdx_x()] = data[1 - blockIdx_x()];  // reported
}

KERNEL(device_variable) {
  static __attribute__((device)) int total;
  if (threadIdx_x() < (mended ? 1 : 2)) total += 1;  // reported
}

// Atomics.

KERNEL(plain_read_of_counter) {
  as_atomic<DeviceAtomicI32>(data[0]).fetch_add(1, Relaxed);  // reported
  if (mended) sync_threads();
  data[1 + threadIdx_x()] = data[0];  // reported
}

KERNEL(block_scope_across_blocks) {
  as_atomic<BlockAtomicI32>(data[mended ? blockIdx_x() : 0]).fetch_add(1, Relaxed);  // reported
}

KERNEL(flag_needs_release) {
  auto& flag = as_atomic<DeviceAtomicI32>(data[0]);
  if (blockIdx_x() == 1 && threadIdx_x() == 0) {
    data[1] = 7;  // reported
    flag.store(1, mended ? Release : Relaxed);
  } else if (blockIdx_x() == 0) {
    while (flag.load(Acquire) == 0) {
    }
    data[2 + threadIdx_x()] = data[1];  // reported
  }
}

KERNEL(last_block_needs_device_fence) {
  if (threadIdx_x() == 1) data[1 + blockIdx_x()] = 1;  // reported
  sync_threads();
  if (threadIdx_x() != 0) return;
  mended ? threadfence() : threadfence_block();
  if (as_atomic<DeviceAtomicI32>(data[0]).fetch_add(1, Relaxed) == 0) return;
  threadfence();
  data[3] = data[1] + data[2];  // reported
}

KERNEL(ordered_counters_stay_cheap) {
  for (unsigned i = 0; i < 8; ++i)
    as_atomic<DeviceAtomicI32>(data[(thread::index_1d().get() * 37 + i * i) % 64]).fetch_add(1);  // reported
  if (mended) grid::sync();
  gpu_assert(data[threadIdx_x()] >= 0);  // reported
}

KERNEL(lock_guards_counter) {
  auto& lock = as_atomic<DeviceAtomicI32>(data[0]);
  while (!lock.compare_exchange(0, 1, mended ? Acquire : Relaxed)) {
  }
  data[1] += 1;  // reported
  lock.store(0, Release);
}

// Asynchronous copies.

KERNEL(newest_group_is_pending) {
  static SharedArray<int, 128> tile;
  cp_async(tile[threadIdx_x()], data[0]);
  cp_async_commit_group();
  cp_async(tile[64 + threadIdx_x()], data[0]);  // reported
  cp_async_commit_group();
  cp_async_wait_group<1>();
  data[1 + threadIdx_x()] = tile[(mended ? 0 : 64) + threadIdx_x()];  // reported
}

KERNEL(barrier_before_wait) {
  static SharedArray<int, 64> tile;
  cp_async(tile[threadIdx_x()], data[0]);  // reported
  if (!mended) sync_threads();
  cp_async_wait_all();
  if (mended) sync_threads();
  data[1 + threadIdx_x()] = tile[threadIdx_x() ^ 1];  // reported
}

[[oxide::device]] const auto& tensor_of(const Slice<int>& data) {
  return reinterpret_cast<const TmaDescriptor<int, 32>&>(data[128]);
}

KERNEL(tile_read_before_its_barrier) {
  static SharedArray<Barrier, 1> storage;
  static SharedTile<int, 32> tile;
  auto barrier = TmaBarrierHandle<Uninit>::from_static(storage).init(64);
  if (threadIdx_x() == 0) cp_async_bulk_tensor_1d_g2s(tile, tensor_of(data), 0, barrier);  // reported
  auto token = barrier.arrive_expect_tx(threadIdx_x() == 0 ? tile.bytes() : 0);
  sync_threads();
  if (mended) barrier.wait(token);
  data[threadIdx_x()] = tile[threadIdx_x() % 32];  // reported
}

KERNEL(tile_written_while_it_is_stored) {
  static SharedTile<int, 32> tile;
  if (threadIdx_x() >= 32) return;
  tile[threadIdx_x()] = 1;
  warp::sync();
  if (threadIdx_x() == 0) {
    cp_async_bulk_tensor_1d_s2g(tile, tensor_of(data), 0);  // reported
    cp_async_bulk_commit_group();
    if (mended) cp_async_bulk_wait_group<0>();
  }
  warp::sync();
  tile[threadIdx_x()] = 2;  // reported
}

// Clusters.

KERNEL(visit_before_start) {
  static SharedArray<int, 64> tile;
  if (mended) cluster::cluster_sync();
  cluster::map_shared_rank(tile, cluster::block_rank() ^ 1)[threadIdx_x()] = 1;  // reported
  cluster::cluster_sync();
}

KERNEL(visit_outlives_block) {
  static SharedArray<int, 64> tile;
  cluster::cluster_sync();
  if (cluster::block_rank() == 0) cluster::map_shared_rank(tile, 1)[threadIdx_x()] = 1;  // reported
  if (mended) cluster::cluster_sync();
}

KERNEL(remote_read_needs_cluster_barrier) {
  static SharedArray<int, 64> tile;
  cluster::cluster_sync();
  tile[threadIdx_x()] = 1;  // reported
  mended ? cluster::cluster_sync() : sync_threads();
  data[thread::index_1d()] = cluster::dsmem_read(tile[threadIdx_x()], cluster::block_rank() ^ 1);  // reported
  cluster::cluster_sync();
}

// Divergence.

KERNEL(exit_before_barrier) {
  if (!mended && threadIdx_x() == 9) return;
  sync_threads();  // reported
}

KERNEL(two_barriers) {
  if (mended || threadIdx_x() < 32) {
    sync_threads();  // reported
  } else {
    sync_threads();  // reported
  }
}

KERNEL(half_a_warp_shuffles) {
  if (threadIdx_x() < 16) data[threadIdx_x()] = warp::shuffle(mended ? 0xffffU : ~0U, 1, 0);  // reported
}

KERNEL(shuffle_from_missing_lane) {
  warp::sync();
  data[threadIdx_x()] = warp::shuffle_xor(1, mended ? 8 : 16);  // reported
}

KERNEL(mask_without_caller) {
  if (threadIdx_x() == 1) warp::sync(mended ? 2 : 1);  // reported
}

KERNEL(block_skips_grid_barrier) {
  if (mended || blockIdx_x() == 1) grid::sync();  // reported
}

// Bounds and initialisation.

KERNEL(past_the_slice) {
  if (threadIdx_x() == 3) (&data[0])[data.len() - mended] = 1;  // reported
}

KERNEL(into_the_next_array) {
  static SharedArray<int, 64> first;
  static SharedArray<int, 64> second;
  (&first[0])[threadIdx_x() + !mended] = 1;  // reported
  sync_threads();
  second[threadIdx_x()] = 1;
}

KERNEL(past_a_local_array) {
  int local[4] = {};
  data[threadIdx_x()] = local[threadIdx_x() % (mended ? 4 : 5)];  // reported
}

KERNEL(misaligned_word) {
  if (threadIdx_x() == 0)
    *reinterpret_cast<int*>(reinterpret_cast<char*>(&data[0]) + (mended ? 4 : 2)) = 1;  // reported
}

KERNEL(never_written) {
  static SharedArray<int, 64> tile;
  if (mended || blockIdx_x() == 0 || threadIdx_x() != 40) tile[threadIdx_x()] = 1;
  sync_threads();
  data[thread::index_1d()] = tile[threadIdx_x()];  // reported
}

// What ends a launch without the sanitizer too.

KERNEL(failed_check) {
  if (threadIdx_x() == 5) data[mended ? 0 : 1000] = 1;  // reported
}

KERNEL(failed_assertion) {
  gpu_assert(mended || thread::index_1d().get() != 70);  // reported
}

[[oxide::device]] int depth_of(int steps) {
  volatile int kept[16] = {steps};
  return steps == 0 ? 0 : depth_of(steps - 1) + (kept[0] != 0);
}

KERNEL(endless_recursion) { gpu_assert(depth_of(mended ? 20 : -1) == 20); }

KERNEL(flag_is_never_set) {
  auto& flag = as_atomic<DeviceAtomicI32>(data[0]);
  if (mended && blockIdx_x() == 1) flag.store(1, Relaxed);
  while (threadIdx_x() == 0 && flag.load(Relaxed) == 0) {  // reported
  }
  sync_threads();  // reported
}

KERNEL(too_few_arrivals) {
  static SharedArray<Barrier, 1> storage;
  auto barrier = ManagedBarrier<Uninit>::from_static(storage).init(mended ? 64 : 65);
  barrier.wait(barrier.arrive());  // reported
}

KERNEL(needs_tensor_cores) { asm volatile("wgmma.fence.sync.aligned;" : : "r"(+mended)); }
