// Hazards that the library's markers must show to the prover. The samples and the other tests are the near misses.
#include <oxide/device.hpp>
using namespace oxide;

using Tensor = TmaDescriptor<const float, 32>;
using Ring = Pipeline<SharedTile<float, 32>, 2>;
using Operand = SharedTile<Swizzled<bf16>, 16, 64>;

[[oxide::kernel, oxide::block(32)]]
void read_before_cp_async_wait(Slice<const float> in, DisjointSlice<float> out) {
  static SharedArray<float, 32> tile;
  cp_async(tile[thread::threadIdx_x()], in[0]);  // expected-error {{oxide-race}}
  *out.get_mut_indexed() = tile[thread::threadIdx_x()];
  cp_async_wait_all();
}

[[oxide::kernel, oxide::block(32)]]
void cp_async_to_global(Slice<const float> in, DisjointSlice<float> out) {
  cp_async(*out.get_mut_indexed(), in[0]);  // expected-error {{oxide-unproven}}
  cp_async_wait_all();
}

[[oxide::kernel, oxide::block(32)]]
void read_before_tma_wait(Tensor in, DisjointSlice<float> out) {
  static SharedArray<Barrier, 1> storage;
  static SharedTile<float, 32> tile;
  const auto t = thread::threadIdx_x();
  auto barrier = TmaBarrierHandle<Uninit>::from_static(storage).init(32);
  auto token = t == 0 ? barrier.arrive_expect_tx(tile.bytes()) : barrier.arrive();
  if (t == 0) cp_async_bulk_tensor_1d_g2s(tile, in, 0, barrier);  // expected-error {{oxide-race}}
  *out.get_mut_indexed() = tile[t];
  barrier.wait(token);
}

[[oxide::kernel, oxide::block(1)]]
void write_during_tma_store(TmaDescriptor<float, 32> out) {
  static SharedTile<float, 32> tile;
  cp_async_bulk_tensor_1d_s2g(tile, out, thread::blockIdx_x() * 32);
  cp_async_bulk_commit_group();
  tile[0] = 1;  // expected-error {{oxide-race}}
  cp_async_bulk_wait_group<0>();
}

[[oxide::kernel, oxide::block(1)]]
void overlapping_tma_stores(TmaDescriptor<float, 32> out) {
  static SharedTile<float, 32> tile;
  cp_async_bulk_tensor_1d_s2g(tile, out, thread::blockIdx_x() * 16);  // expected-error {{oxide-unproven}}
  cp_async_bulk_commit_group();
  cp_async_bulk_wait_group<0>();
}

[[oxide::kernel, oxide::block(1)]]
void exit_during_tma_store(TmaDescriptor<float, 32> out) {
  static SharedTile<float, 32> tile;
  cp_async_bulk_tensor_1d_s2g(tile, out, thread::blockIdx_x() * 32);  // expected-error {{oxide-unproven}}
}

[[oxide::kernel, oxide::block(32), oxide::cluster_launch(2, 1, 1)]]
void exit_while_read_remotely(DisjointSlice<int> out) {
  static SharedArray<int, 32> values;
  values[thread::threadIdx_x()] = 1;
  cluster::cluster_sync();
  *out.get_mut_indexed() = cluster::dsmem_read(values[0], 0);  // expected-error {{oxide-race}}
}

[[oxide::kernel, oxide::block(32), oxide::cluster_launch(2, 1, 1)]]
void map_global_memory(Slice<const int> in, DisjointSlice<int> out) {
  cluster::cluster_sync();
  *out.get_mut_indexed() = cluster::map_shared_rank(in, 0)[0];  // expected-error {{oxide-unproven}}
  cluster::cluster_sync();
}

[[oxide::kernel, oxide::block(32)]]
void write_into_pipeline_storage() {
  auto ring = Ring::init(DynamicSharedArray<Ring::Storage>()[0]);
  DynamicSharedArray<float>()[thread::threadIdx_x()] = 1;  // expected-error {{oxide-unproven}}
  ring.close();
}

[[oxide::kernel, oxide::block(64)]]
void storage_differs_between_warps() {
  static Ring::Storage storage[2];
  auto ring = Ring::init(storage[warp::warp_id()]);  // expected-error {{oxide-unproven}}
  ring.close();
}

[[oxide::kernel, oxide::block(32)]]
void write_to_full_stage() {
  static Ring::Storage storage;
  auto ring = Ring::init(storage);
  auto stage = ring.consume();
  const_cast<float&>(stage.tile()[thread::threadIdx_x()]) = 1;  // expected-error {{oxide-unproven}}
  stage.release();
  ring.close();
}

[[oxide::kernel, oxide::block(32)]]
void fill_from_forged_descriptor(Slice<const CuSimd<int, 32>> bytes) {
  static Ring::Storage storage;
  auto ring = Ring::init(storage);
  // expected-error@+1 {{oxide-unproven}}
  if (ring.is_producer()) ring.produce().fill(tma_box(reinterpret_cast<const Tensor&>(bytes[0]), 0));
  ring.close();
}

[[oxide::kernel, oxide::block(32)]]
void consume_with_half_a_warp() {
  static Ring::Storage storage;
  auto ring = Ring::init(storage);
  if (warp::lane_id() < 16) ring.consume().release();  // expected-error {{oxide-divergent-warp}}
  ring.close();
}

[[oxide::kernel, oxide::block(128)]]
void release_during_wgmma() {
  static Pipeline<Operand, 2>::Storage storage;
  auto ring = Pipeline<Operand, 2>::init(storage);
  wgmma::Accumulator<8> sum;
  auto stage = ring.consume();
  wgmma_mma(sum, make_smem_desc<64>(stage.tile(), 0), make_smem_desc<8>(stage.tile(), 0));
  wgmma_commit_group();
  stage.release();  // expected-error {{oxide-unproven}}
  wgmma_wait_group<0>();
  ring.close();
}

[[oxide::kernel, oxide::block(128)]]
void write_during_wgmma() {
  static Operand tile;
  wgmma::Accumulator<8> sum;
  wgmma_mma(sum, make_smem_desc<64>(tile, 0), make_smem_desc<8>(tile, 0));
  wgmma_commit_group();
  thread::sync_threads();
  if (thread::threadIdx_x() == 0) tile[0] = 1;  // expected-error {{oxide-race}}
  wgmma_wait_group<0>();
}

[[oxide::kernel, oxide::block(128)]]
void wgmma_with_one_warp() {
  if (warp::warp_id() == 0) wgmma_fence();  // expected-error {{oxide-divergent-warp}}
}

[[oxide::kernel, oxide::block(64)]]
void two_warps_store_to_one_tile() {
  static SharedTile<f16, 16, 16> tile;
  wgmma::Accumulator<16>().store_warp_rows(tile, 0);  // expected-error {{oxide-race}}
}

[[oxide::kernel, oxide::block(32)]]
void ldmatrix_from_global(Slice<const f16> in) {
  mma::ldmatrix_a(in, 16);  // expected-error {{oxide-unproven}}
}

[[oxide::kernel, oxide::block(32)]]
void ldmatrix_with_misaligned_rows() {
  static SharedArray<f16, 512, 16> tile;
  mma::ldmatrix_a(tile.as_slice(), 17);  // expected-error {{oxide-unproven}}
}

[[oxide::kernel]]
void misaligned_vector(Slice<const float> in, DisjointSlice<Float4> out) {
  *out.get_mut_indexed() = in.load_vector(thread::threadIdx_x());  // expected-error {{oxide-unproven}}
}

[[oxide::kernel]]
void print_unterminated_text(Slice<const char> text) {
  gpu_printf("%s", &text[0]);  // expected-error {{oxide-unproven}}
}
