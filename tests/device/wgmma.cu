#include <oxide/device.hpp>
using namespace oxide;

/// c = a * transpose(b), where a is 64 x Depth and b is Columns x Depth.
template <class T, unsigned Depth, unsigned Columns>
[[oxide::kernel, oxide::block(128)]] void group_product(TmaDescriptor<const Swizzled<T>, Depth, 64> a,
                                                        TmaDescriptor<const Swizzled<T>, Depth, Columns> b,
                                                        Slice<float> c) {
  expects(thread::gridDim_x() == 1);
  static SharedArray<Barrier, 1> storage;
  static SharedTile<Swizzled<T>, Depth, 64> a_tile;
  static SharedTile<Swizzled<T>, Depth, Columns> b_tile;
  const bool first = thread::threadIdx_x() == 0;
  auto barrier = TmaBarrierHandle<Uninit>::from_static(storage).init(128);
  auto token = first ? barrier.arrive_expect_tx(a_tile.bytes() + b_tile.bytes()) : barrier.arrive();
  if (first) {
    cp_async_bulk_tensor_2d_g2s(a_tile, a, 0, 0, barrier);
    cp_async_bulk_tensor_2d_g2s(b_tile, b, 0, 0, barrier);
  }
  barrier.wait(token);

  wgmma::Accumulator<Columns> sum;
  sum[0] = 1e6;  // The first multiply overwrites it.
  wgmma_fence();
#pragma unroll
  for (unsigned k = 0; k < Depth; k += 16) {
    wgmma_mma(sum, make_smem_desc<64>(a_tile, k), make_smem_desc<Columns>(b_tile, k), k > 0);
  }
  wgmma_commit_group();
  wgmma_wait_group<0>(sum);
#pragma unroll
  for (unsigned i = 0; i < sum.len(); ++i) c[sum.row(i) * Columns + sum.column(i)] = sum[i];
}
[[oxide::kernel]] constexpr auto product_16_8 = group_product<f16, 16, 8>;
[[oxide::kernel]] constexpr auto product_32_24 = group_product<bf16, 32, 24>;
[[oxide::kernel]] constexpr auto product_64_64 = group_product<f16, 64, 64>;

[[oxide::kernel, oxide::block(128), oxide::launch_bounds(128, 4)]]
void store_results(Slice<float> out) {
  expects(thread::gridDim_x() == 1);
  static SharedTile<Swizzled<f16>, 16, 16> tiles[4];
  wgmma::setmaxnreg<wgmma::RegisterChange::Decrease, 40>();
  thread::sync_threads();
  wgmma::setmaxnreg<wgmma::RegisterChange::Increase, 64>();
  wgmma::Accumulator<32> sum;
#pragma unroll
  for (unsigned i = 0; i < sum.len(); ++i) sum[i] = static_cast<float>(sum.row(i) * 32 + sum.column(i));
  auto& tile = tiles[wgmma::warpgroup_id() * 4 + warp::warp_id()];
  sum.store_warp_rows(tile, 16);
  for (unsigned i = 0; i < 8; ++i) out[thread::threadIdx_x() * 8 + i] = tile[warp::lane_id() * 8 + i];
}
