#include <oxide/device.hpp>
using namespace oxide;

using Half = Swizzled<bf16>;
constexpr unsigned kRows = 128;  // Of a block's tile of the result: 64 for each of two warpgroups.
constexpr unsigned kDepth = 64;  // Of a stage, along k.
constexpr unsigned kWarps = 8;   // That multiply. One more loads.

/// c = a * transpose(b), where a is m x k and b is n x k. It is fastest with one block for each multiprocessor.
/// `Band` rows of tiles are worked on together, so that the L2 cache serves them, and a cluster shares its loads of b.
template <unsigned Columns, unsigned Band, unsigned Cluster>
[[oxide::kernel, oxide::block(32 * kWarps + 32), oxide::cluster_launch(Cluster, 1, 1)]]
void tiled_product(TmaDescriptor<const Half, kDepth, kRows> a, TmaDescriptor<const Half, kDepth, Columns / Cluster> b,
                   TmaDescriptor<Half, 64, 16> c, unsigned m, unsigned n, unsigned k) {
  using Ring =
      Pipeline<TileSet<SharedTile<Half, kDepth, kRows>, SharedTile<Half, kDepth, Columns>>, 4, kWarps, Cluster>;
  static typename Ring::Storage storage;
  static SharedTile<Half, 64, 16> staging[kWarps][2];

  const unsigned across = (n + Columns - 1) / Columns;
  const unsigned tiles = (m + Band * kRows - 1) / (Band * kRows) * Band * across;
  const unsigned warp = warp::warp_id();

  auto ring = Ring::init(storage);
  for (unsigned tile = thread::blockIdx_x(); tile < tiles; tile += thread::gridDim_x()) {
    const unsigned row = (tile / Band / across * Band + tile % Band) * kRows;
    const unsigned column = tile / Band % across * Columns;

    if (ring.is_producer()) {
      for (unsigned i = 0; i < k; i += kDepth) ring.produce().fill(tma_box(a, i, row), tma_box(b, i, column));
    } else if (ring.is_consumer()) {
      wgmma::Accumulator<Columns> sum;
      for (unsigned i = 0; i < k; i += kDepth) {
        auto stage = ring.consume();
        wgmma_fence();
#pragma unroll
        for (unsigned j = 0; j < kDepth; j += 16) {
          wgmma_mma(sum, make_smem_desc<64>(stage.template tile<0>(), j, warp / 4 * 64),
                    make_smem_desc<Columns>(stage.template tile<1>(), j));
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
          cp_async_bulk_tensor_2d_s2g(part, c, column + j, row + warp * 16);
          cp_async_bulk_commit_group();
        }
      }
    }
  }
  cp_async_bulk_wait_group_read<0>();
  ring.close();
}

[[oxide::kernel]] constexpr auto gemm = tiled_product<256, 16, 2>;
