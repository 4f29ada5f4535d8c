// Rules of the PTX manual whose breach is undefined, each beside a near miss that keeps them.
#include <oxide/device.hpp>
using namespace oxide;
using enum wgmma::RegisterChange;
using thread::sync_threads;
using thread::threadIdx_x;
using wgmma::setmaxnreg;
using wgmma::warpgroup_id;

[[oxide::kernel, oxide::block(384), oxide::launch_bounds(384, 1)]]
void registers_by_role() {
  if (warpgroup_id() == 0) setmaxnreg<Decrease, 24>();
  if (warpgroup_id() == 1) setmaxnreg<Decrease, 56>();
  if (warpgroup_id() == 2) setmaxnreg<Increase, 232>();
  sync_threads();
  if (warpgroup_id() == 2) setmaxnreg<Decrease, 200>();
}

[[oxide::kernel, oxide::block(384), oxide::launch_bounds(384, 1)]]
void decrease_above_the_start() {
  setmaxnreg<Decrease, 176>();  // expected-error {{this is a decrease of registers}}
}

[[oxide::kernel, oxide::block(384), oxide::launch_bounds(384, 1)]]
void increase_below_the_start() {
  if (warpgroup_id() == 0) setmaxnreg<Increase, 232>();
  if (warpgroup_id() == 1) setmaxnreg<Increase, 160>();  // expected-error {{this is an increase of registers}}
}

[[oxide::kernel, oxide::block(128), oxide::launch_bounds(128, 4)]]
void decrease_that_rises_in_the_next_round(int rounds) {
  for (int round = 0; round < rounds; ++round) {
    setmaxnreg<Decrease, 80>();  // expected-error {{this is a decrease of registers}}
    sync_threads();
    setmaxnreg<Decrease, 40>();
    sync_threads();
  }
}

[[oxide::kernel, oxide::block(128), oxide::launch_bounds(128, 4)]]
void changes_with_no_barrier() {
  setmaxnreg<Decrease, 40>();
  warp::sync();
  setmaxnreg<Increase, 128>();  // expected-error {{finished its last change of registers}}
}

[[oxide::device]] void multiply_from(unsigned first_row) {
  static SharedTile<Swizzled<f16>, 16, 128> tile;
  wgmma::Accumulator<8> sum;
  wgmma_fence();
  // expected-error@+1 {{all 128 threads of the group give the same operand}}
  wgmma_mma(sum, make_smem_desc<64>(tile, 0, first_row), make_smem_desc<8>(tile, 0));
  wgmma_commit_group();
  wgmma_wait_group<0>(sum);
}

[[oxide::kernel, oxide::block(256)]]
void descriptor_by_warp() {
  multiply_from(warp::warp_id() * 8);
}

[[oxide::kernel, oxide::block(256)]]
void descriptor_by_warpgroup() {
  multiply_from(warpgroup_id() * 64);
  multiply_from(warp::shuffle(warp::warp_id() / 4, 0) * 64);
  multiply_from((threadIdx_x() - threadIdx_x() % 128) / 2);
}

[[oxide::kernel]]
void atomic_in_a_local() {
  DeviceAtomicU32 own(0);
  own.fetch_max(3);  // expected-error {{this atomic lies in shared or global memory}}
}

[[oxide::kernel, oxide::block(128)]]
void copy_from_shared() {
  static SharedArray<int, 128> from, to;
  cp_async(to[threadIdx_x()], from[0]);  // expected-error {{the kind of memory that the instruction takes}}
  cp_async_wait_all();
}

[[oxide::kernel, oxide::block(128)]]
void barrier_on_a_stale_flag(Slice<int> flags) {
  expects(thread::gridDim_x() == 1);
  if (threadIdx_x() == 0) ++flags[0];
  sync_threads();
  if (flags[0] != 0) sync_threads();
  if (Slice<const int>(flags).load_read_only(0) != 0) sync_threads();  // expected-error {{reaches this barrier}}
}

[[oxide::kernel, oxide::block(128)]]
void barrier_on_a_constant_flag(Slice<const int> flags) {
  if (flags.load_read_only(0) != 0) sync_threads();
}
