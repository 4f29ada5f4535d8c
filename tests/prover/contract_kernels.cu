// One kernel for each kind of clause that the prover infers.
#include <oxide/device.hpp>
using namespace oxide;
using namespace oxide::thread;

[[oxide::kernel]] void one_dimension(DisjointSlice<int> out) {
  if (auto slot = out.get_mut_indexed()) *slot = 1;
}

[[oxide::kernel]] void row_for_each_block(Slice<int> out, int columns) {
  const int column = blockIdx_x() * blockDim_x() + threadIdx_x();
  if (column < columns) out[int(blockIdx_y()) * columns + column] = 1;
}

[[oxide::kernel]] void whole_warps(DisjointSlice<int> out) {
  const int first = warp::shuffle(int(threadIdx_x()), 0);
  if (auto slot = out.get_mut_indexed()) *slot = first;
}

[[oxide::kernel]] void one_block(Slice<int> out) { out[threadIdx_x()] = 1; }

[[oxide::kernel]] void tile_for_the_block(DisjointSlice<int> out) {
  static SharedArray<int, 64> tile;
  tile[threadIdx_x()] = 1;
  if (auto slot = out.get_mut_indexed()) *slot = tile[threadIdx_x()];
}

[[oxide::kernel]] void dynamic_tile(DisjointSlice<int> out) {
  const DynamicSharedArray<int> tile;
  tile[threadIdx_x()] = 1;
  if (auto slot = out.get_mut_indexed()) *slot = tile[threadIdx_x()];
}

[[oxide::kernel]] void vectors(Slice<int> out, unsigned columns) {
  for (unsigned i = threadIdx_x() * 4; i < columns; i += blockDim_x() * 4) {
    out.store_vector<4>(std::size_t{blockIdx_x()} * columns + i, {});
  }
}

[[oxide::kernel]] void transposes(Slice<int> out, int rows, int columns) {
  const int i = blockIdx_x() * blockDim_x() + threadIdx_x();
  if (i < rows * columns) out[i % columns * rows + i / columns] = i;
}

[[oxide::kernel]] void product(Slice<const int> a, Slice<const int> b, Slice<int> c, int n) {
  const int row = blockIdx_y() * blockDim_y() + threadIdx_y(), column = blockIdx_x() * blockDim_x() + threadIdx_x();
  if (row >= n || column >= n) return;
  int sum = 0;
  for (int i = 0; i < n; ++i) sum += a[row * n + i] * b[i * n + column];
  c[row * n + column] = sum;
}

[[oxide::kernel]] void hashes(DisjointSlice<int> out, unsigned seed) {
  auto slot = out.get_mut_indexed();
  if (slot && (unsigned(slot.index()) * 40503U + seed) % 3 != 0) *slot = 1;
}

/// The product in its guard may wrap round 2^64, which no clause can spell.
[[oxide::kernel]] void wide_planes(Slice<int> out, std::size_t rows, std::size_t planes, std::size_t columns) {
  const std::size_t i = index_1d().get();
  if (i >= rows * columns) return;
  for (std::size_t plane = 0; plane < planes; ++plane) {
    for (std::size_t part = 0; part < 32; ++part)
      out[plane * rows * 32 * columns + i / columns * 32 * columns + part * columns + i % columns] = 1;
  }
}
