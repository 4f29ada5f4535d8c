#include <oxide/device.hpp>
using namespace oxide;

using Half = Swizzled<bf16>;
constexpr unsigned kRows = 128;  // Of a block's tile of the result: 64 for each of two warpgroups.
constexpr unsigned kDepth = 64;  // Of a stage, along k.
constexpr unsigned kWarps = 8;   // That multiply. One more loads.

/// c = a * transpose(b), where a is m x k and b is n x k. It is fastest with at most one block a multiprocessor.
/// `Band` rows of tiles are worked on together, so that the L2 cache serves them, and a cluster shares its loads of b.
template <unsigned Columns, unsigned Band, unsigned Cluster>
[[oxide::kernel, oxide::block(32 * kWarps + 32), oxide::cluster_launch(Cluster, 1, 1)]]
void tiled_product(TmaDescriptor<const Half, kDepth, kRows> a, TmaDescriptor<const Half, kDepth, Columns / Cluster> b,
                   TmaDescriptor<Half, 64, 16> c, unsigned m, unsigned n, unsigned k) {
  using Ring =
      Pipeline<TileSet<SharedTile<Half, kDepth, kRows>, SharedTile<Half, kDepth, Columns>>, 4, kWarps, Cluster>;
  static typename Ring::Storage storage;
  static SharedTile<Half, 64, 16> staging[kWarps][2];

  const unsigned steps = (k + kDepth - 1) / kDepth;
  const unsigned across = (n + Columns - 1) / Columns;
  const unsigned tiles = (m + Band * kRows - 1) / (Band * kRows) * Band * across;
  const auto row_of = [=](unsigned tile) { return (tile / Band / across * Band + tile % Band) * kRows; };
  const auto column_of = [=](unsigned tile) {  // Each band starts at the side where the last one ended.
    const unsigned place = tile / Band % across;
    return (tile / Band / across % 2 == 0 ? place : across - 1 - place) * Columns;
  };

  auto ring = Ring::init(storage);
  if (ring.is_producer()) {
    bool backwards = false;  // Each tile starts along k where the last one ended, which is still in the cache.
    for (unsigned tile = thread::blockIdx_x(); tile < tiles; tile += thread::gridDim_x(), backwards = !backwards) {
      for (unsigned step = 0; step < steps; ++step) {
        const unsigned i = (backwards ? steps - 1 - step : step) * kDepth;
        ring.produce().fill(tma_box(a, i, row_of(tile)), tma_box(b, i, column_of(tile)));
      }
    }
  } else if (ring.is_consumer()) {
    const unsigned warp = warp::warp_id();
    wgmma::Accumulator<Columns> sum;
    for (unsigned tile = thread::blockIdx_x(); tile < tiles; tile += thread::gridDim_x()) {
      for (unsigned step = 0; step < steps; ++step) {
        auto stage = ring.consume();
        wgmma_fence();
#pragma unroll
        for (unsigned i = 0; i < kDepth; i += 16) {
          wgmma_mma(sum, make_smem_desc<64>(stage.template tile<0>(), i, warp / 4 * 64),
                    make_smem_desc<Columns>(stage.template tile<1>(), i), step > 0 || i > 0);
        }
        wgmma_commit_group();
        wgmma_wait_group<0>(sum);
        stage.release();
      }

#pragma unroll
      for (unsigned j = 0; j < Columns; j += 64) {
        auto& part = staging[warp][j / 64 % 2];
        if (warp::lane_id() == 0) cp_async_bulk_wait_group_read<1>();
        sum.store_warp_rows(part, j);
        if (warp::lane_id() == 0) {
          cp_async_bulk_tensor_2d_s2g(part, c, column_of(tile) + j, row_of(tile) + warp * 16);
          cp_async_bulk_commit_group();
        }
      }
    }
    cp_async_bulk_wait_group_read<0>();
  }
  ring.close();
}

[[oxide::kernel]] constexpr auto gemm = tiled_product<256, 16, 2>;
