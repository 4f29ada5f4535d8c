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

/// Overwrites tensor memory with a product of zeros, and reads a column back.
[[oxide::kernel, oxide::block(128), oxide::launch_bounds(128, 4)]]
void multiply_zeros(DisjointSlice<float> out) {
  static SharedArray<std::uint32_t, 1> slot;
  static SharedTile<Swizzled<f16>, 16, 128> tile;
  wgmma::setmaxnreg<wgmma::RegisterChange::Decrease, 64>();
  for (unsigned x = 0; x < 16; ++x) tile(x, thread::threadIdx_x()) = 0;
  auto tmem = TmemGuard<TmemUninit, 32>::from_static(slot).alloc();
  tmem.mma(make_smem_desc<128>(tile, 0), make_smem_desc<16>(tile, 0), false);
  tmem.commit();
  const float value = tmem.load<1>(0)[0];
  if (auto result = out.get_mut_indexed()) *result = value;
  tmem.dealloc();
}
