#include <oxide/device.hpp>
using namespace oxide;

/// Each block counts its own index, and then those of the blocks that it cancels.
[[oxide::kernel, oxide::block(32)]]
void steal_blocks(Slice<DeviceAtomicU32> visits) {
  visits[thread::blockIdx_x()].fetch_add(1);
  clc::Response response;
  while (response.try_cancel())
    visits[response.blockIdx_x() + response.blockIdx_y() + response.blockIdx_z()].fetch_add(1);
}
