#include <oxide/device.hpp>
using namespace oxide;

// This sample is assembled for sm_100a, and has not yet been run on such a GPU.

using Half = Swizzled<bf16>;
constexpr unsigned kSide = 128;  // Of a block's tile of the result.
constexpr unsigned kDepth = 64;  // Of a stage, along k.

/// c = a * transpose(b), where a is m x k and b is n x k.
[[oxide::kernel, oxide::block(kSide)]]
void gemm(TmaDescriptor<const Half, kDepth, kSide> a, TmaDescriptor<const Half, kDepth, kSide> b, Slice<float> c,
          unsigned m, unsigned n, unsigned k) {
  expects(k > 0);
  using Tile = SharedTile<Half, kDepth, kSide>;
  using Ring = Pipeline<TileSet<Tile, Tile>, 2>;
  static Ring::Storage storage;
  static SharedArray<std::uint32_t, 1> slot;
  const unsigned first_row = thread::blockIdx_y() * kSide;
  const unsigned first_column = thread::blockIdx_x() * kSide;

  auto tmem = TmemGuard<TmemUninit, kSide>::from_static(slot).alloc();
  auto ring = Ring::init(storage);
  if (ring.is_producer()) ring.produce().fill(tma_box(a, 0, first_row), tma_box(b, 0, first_column));
  for (unsigned i = 0; i < k; i += kDepth) {
    if (const unsigned next = i + kDepth; next < k && ring.is_producer()) {
      ring.produce().fill(tma_box(a, next, first_row), tma_box(b, next, first_column));
    }
    auto stage = ring.consume();
#pragma unroll
    for (unsigned j = 0; j < kDepth; j += 16) {
      tmem.mma(make_smem_desc<kSide>(stage.tile<0>(), j), make_smem_desc<kSide>(stage.tile<1>(), j), i + j > 0);
    }
    tmem.commit();
    stage.release();
  }
  ring.close();

  const std::size_t row = first_row + tmem.row();
  for (unsigned j = 0; j < kSide; j += 8) {
    const auto values = tmem.load<8>(j);
    for (unsigned lane = 0; lane < 8; ++lane) {
      const unsigned column = first_column + j + lane;
      if (row < m && column < n) c[row * n + column] = values[lane];
    }
  }
  tmem.dealloc();
}
