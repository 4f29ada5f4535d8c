#include <oxide/device.hpp>
using namespace oxide;

/// The five-point Laplacian of an image whose edges repeat.
[[oxide::kernel]]
void laplacian(MdSlice<const float, 2> in, DisjointSlice<float, Runtime2DIndex> out) {
  const auto height = in.extent(0);
  const auto width = in.extent(1);
  if (auto slot = out.get_mut(thread::index_2d_runtime(width))) {
    const auto y = thread::index_2d_row();
    const auto x = thread::index_2d_col();
    *slot = in(y > 0 ? y - 1 : y, x) + in(y + 1 < height ? y + 1 : y, x) + in(y, x > 0 ? x - 1 : x) +
            in(y, x + 1 < width ? x + 1 : x) - 4 * in(y, x);
  }
}
