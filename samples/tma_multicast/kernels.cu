#include <oxide/device.hpp>
using namespace oxide;

constexpr unsigned kSide = 32;
constexpr unsigned kCopies = 2;

/// Puts two copies of a matrix of 32 columns side by side, reading it once. Each block of a cluster loads half of a
/// tile, the copy engine delivers that half to both, and each block stores the whole tile to its own copy.
[[oxide::kernel, oxide::block(32), oxide::cluster_launch(kCopies, 1, 1)]]
void duplicate(TmaDescriptor<const float, kSide, kSide / kCopies> in, TmaDescriptor<float, kSide, kSide> copies) {
  using Ring = Pipeline<SharedTile<float, kSide, kSide>, 1, kAllWarps, kCopies>;
  static Ring::Storage storage;
  const int row = thread::blockIdx_y() * kSide;

  auto ring = Ring::init(storage);
  if (ring.is_producer()) ring.produce().fill(tma_box(in, 0, row));

  auto stage = ring.consume();
  if (thread::threadIdx_x() == 0) {
    cp_async_bulk_tensor_2d_s2g(stage.tile(), copies, thread::blockIdx_x() * kSide, row);
    cp_async_bulk_commit_group();
    cp_async_bulk_wait_group<0>();
  }
  stage.release();
  ring.close();
}
