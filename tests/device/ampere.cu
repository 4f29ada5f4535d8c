#include <oxide/device.hpp>
using namespace oxide;

template <std::size_t Lanes>
[[oxide::kernel, oxide::block(32)]] void swap_halves(Slice<const float> in, DisjointSlice<float> out) {
  static SharedArray<CuSimd<float, Lanes>, 32> first;
  static SharedArray<CuSimd<float, Lanes>, 32> second;
  const auto t = thread::threadIdx_x();
  cp_async(first[t], in.as_vectors<Lanes>()[t]);
  cp_async_commit_group();
  cp_async(second[t], in.as_vectors<Lanes>()[t + 32]);
  cp_async_commit_group();

  cp_async_wait_group<1>();
  thread::sync_threads();
  const auto early = first[t ^ 16];
  cp_async_wait_all();
  *out.as_vectors<Lanes>().get_mut_indexed() = early + second[t] * 1000;
}
[[oxide::kernel]] constexpr auto copy_4_bytes = swap_halves<1>;
[[oxide::kernel]] constexpr auto copy_8_bytes = swap_halves<2>;
[[oxide::kernel]] constexpr auto copy_16_bytes = swap_halves<4>;

/// a and b are 16 x 16. The left half of c is a * b's, and its right half is that of a * transpose(b).
template <class T>
[[oxide::kernel, oxide::block(32)]] void warp_product(Slice<const float> a, Slice<const float> b, Slice<float> c) {
  expects(thread::gridDim_x() == 1);
  static SharedArray<T, 256, 16> a_tile;
  static SharedArray<T, 256, 16> b_tile;
  for (unsigned i = thread::threadIdx_x(); i < 256; i += 32) {
    a_tile[i] = static_cast<T>(a[i]);
    b_tile[i] = static_cast<T>(b[i]);
  }
  thread::sync_threads();

  const auto left_operand = mma::ldmatrix_a(a_tile.as_slice(), 16);
  mma::Accumulator left;
  mma::Accumulator right;
  mma::mma_sync(left, left_operand, mma::ldmatrix_b(b_tile.as_slice(), 16));
  mma::mma_sync(right, left_operand, mma::ldmatrix_b_transposed(b_tile.as_slice().subslice(128, 128), 16));
  for (unsigned i = 0; i < left.len(); ++i) {
    c[left.row(i) * 16 + left.column(i)] = left[i];
    c[right.row(i) * 16 + 8 + right.column(i)] = right[i];
  }
}
[[oxide::kernel]] constexpr auto warp_product_f16 = warp_product<f16>;
[[oxide::kernel]] constexpr auto warp_product_bf16 = warp_product<bf16>;
