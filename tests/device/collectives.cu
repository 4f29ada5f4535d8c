#include <oxide/device.hpp>
using namespace oxide;
namespace cg = cooperative_groups;

/// Writes one row of a table for each thread.
template <class T, class... Values>
[[oxide::device]] void write_row(Slice<T> table, Values... values) {
  std::size_t next = thread::index_1d().get() * sizeof...(values);
  ((table[next++] = values), ...);
}

[[oxide::kernel, oxide::block(64)]]
void shuffles(Slice<double> out) {
  const unsigned lane = warp::lane_id();
  write_row(out, lane, warp::warp_id(), warp::shuffle(lane * 2, 5), warp::shuffle_xor(lane + 0.5F, 3),
            warp::shuffle_up(lane + 1e12, 2), warp::shuffle_down(static_cast<f16>(lane), 4));
}

[[oxide::kernel, oxide::block(32)]]
void votes(Slice<unsigned> out) {
  const unsigned lane = warp::lane_id();
  write_row(out, warp::all(lane < 32), warp::all(lane < 31), warp::any(lane == 7), warp::any(lane > 31),
            warp::ballot(lane % 4 == 0), warp::popc(lane < 11), warp::match_any(lane / 8),
            warp::match_any(std::uint64_t{lane % 2} << 40), warp::match_all(1.5), warp::match_all(lane));
}

[[oxide::kernel, oxide::block(32)]]
void lower_half(Slice<unsigned> out) {
  constexpr unsigned kMask = 0xffff;
  static SharedArray<unsigned, 16> passed;
  const unsigned lane = thread::threadIdx_x();
  if (lane >= 16) return;
  passed[lane] = lane;
  warp::sync(kMask);
  write_row(out, passed[15 - lane], warp::shuffle(kMask, lane, 9), warp::shuffle_xor_sync(kMask, lane, 1),
            warp::all(kMask, lane < 16), warp::any_sync(kMask, lane > 15), warp::ballot(kMask, true),
            warp::popc(kMask, true), warp::match_any(kMask, lane / 8), warp::match_all(kMask, 3));
}

[[oxide::kernel, oxide::block(64)]]
void tiles(Slice<unsigned> out) {
  const auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  const unsigned t = thread::threadIdx_x();
  tile.sync();
  write_row(out, tile.thread_rank() + 10 * tile.meta_group_rank(), tile.shuffle(t, 2), tile.shuffle_down(t, 3),
            tile.ballot(t % 3 == 0), tile.any(t == 9) + 2 * tile.all(t < 20));
}

template <class Group>
[[oxide::kernel, oxide::block(96)]] void combine(Slice<const int> in, Slice<int> out) {
  const Group group;
  const int value = in[thread::index_1d()];
  // The last is associative, but not commutative.
  write_row(out, cg::reduce(group, value), cg::reduce(group, value, cg::Min()), cg::reduce(group, value, cg::Max()),
            cg::reduce(group, value, cg::BitAnd()), cg::reduce(group, value, cg::BitOr()),
            cg::reduce(group, value, cg::BitXor()), cg::inclusive_scan(group, value),
            cg::exclusive_scan(group, value, cg::Sum(), 1000),
            cg::inclusive_scan(group, value, [](int earlier, int) { return earlier; }));
}
[[oxide::kernel]] constexpr auto combine_tiles = combine<cg::WarpTile<4>>;
[[oxide::kernel]] constexpr auto combine_warps = combine<cg::Warp>;
[[oxide::kernel]] constexpr auto combine_blocks = combine<cg::ThreadBlock>;

[[oxide::kernel, oxide::block(8, 4, 2)]]
void sum_ranks_in_3d(Slice<unsigned> out) {
  expects(thread::gridDim_x() == 1 && thread::gridDim_y() == 1 && thread::gridDim_z() == 1);
  const auto block = cg::this_thread_block();
  out[block.thread_rank()] = cg::reduce(block, block.thread_rank()) + 10000 * warp::warp_id();
}

/// Three times, moves every element to the next block.
[[oxide::kernel, oxide::block(32), oxide::cooperative]]
void rotate_blocks(Slice<int> values) {
  const auto mine = thread::index_1d().get();
  const std::size_t previous = (thread::blockIdx_x() == 0 ? thread::gridDim_x() : thread::blockIdx_x()) - 1;
  for (int round = 0; round < 3; ++round) {
    const int value = values[previous * 32 + thread::threadIdx_x()];
    grid::sync();
    values[mine] = value;
    cg::this_grid().sync();
  }
}

[[oxide::kernel, oxide::block(64)]]
void hand_over(DisjointSlice<unsigned> out) {
  using Handover = NamedBarrier<1, 64>;
  static SharedArray<BlockAtomicU32, 32> passed;
  const auto t = thread::threadIdx_x();
  if (t >= 32) {
    passed[t - 32].store(t, AtomicOrdering::Relaxed);
    Handover::arrive();
  } else {
    Handover::sync();
    *out.get_mut_indexed() = passed[t].load(AtomicOrdering::Relaxed);
  }
}
