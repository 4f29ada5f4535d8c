// A warp's 16 x 8 x 16 matrix product on the tensor cores. All 32 lanes must make each call.
#pragma once

#include <oxide/device/slice.hpp>
#include <oxide/device/warp.hpp>

namespace oxide {
namespace detail {

template <class T>
inline constexpr const char* kPtxFloatName = __is_same(T, f16) ? ".f16" : ".bf16";

/// Where a lane's results lie in 16 rows of a product: pairs of columns in two rows, for each 8 columns.
OXIDE_INLINE std::uint32_t result_row(std::uint32_t index) {
  return primitive::flat_thread_index() % warp::kSize / 4 + index / 2 % 2 * 8;
}
OXIDE_INLINE std::uint32_t result_column(std::uint32_t index) {
  return primitive::flat_thread_index() % 4 * 2 + index / 4 * 8 + index % 2;
}

/// Loads 8 x 8 matrices from shared memory. Each lane names the start of one row.
template <std::size_t Matrices, bool Transposed, class T>
OXIDE_INLINE CuSimd<std::uint32_t, Matrices> load_matrices(Slice<T> shared, std::size_t row_start) {
  const T* const row = &shared[row_start];
  primitive::check_bounds(row_start + 7, shared.len());
  primitive::aligned(row, 16);
  primitive::converged(warp::kSize);
  primitive::reads(row, 16);
  const std::uint32_t address = shared_address(row);
  std::uint32_t words[4];
  [[oxide::unsafe("the markers above are its footprint")]] {
    asm volatile((Ptx("ldmatrix.sync.aligned.m8n8.x", Matrices, Transposed ? ".trans" : "", ".shared.b16 ",
                      Operands{Matrices}, ", [%4];"))
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(address)
                 : "memory");
  }
  CuSimd<std::uint32_t, Matrices> result;
  __builtin_memcpy(&result, words, sizeof(result));
  return result;
}

}  // namespace detail

namespace mma {

/// A lane's part of a 16 x 16 left operand.
template <detail::HalfFloat T>
struct FragmentA {
  CuSimd<std::uint32_t, 4> pairs;
};

/// A lane's part of a 16 x 8 right operand.
template <detail::HalfFloat T>
struct FragmentB {
  CuSimd<std::uint32_t, 2> pairs;
};

/// A lane's four elements of a 16 x 8 result. They start as zero.
struct Accumulator {
  Float4 values{};

  static constexpr std::uint32_t len() { return 4; }
  OXIDE_INLINE float& operator[](std::uint32_t index) { return values[index]; }
  OXIDE_INLINE float operator[](std::uint32_t index) const { return values[index]; }
  OXIDE_INLINE static std::uint32_t row(std::uint32_t index) { return detail::result_row(index); }
  OXIDE_INLINE static std::uint32_t column(std::uint32_t index) { return detail::result_column(index); }
};

// These load from the start of a slice of shared memory, whose rows are `stride` elements apart and 16-byte aligned.

/// From 16 rows of 16.
template <class T>
[[oxide::target("sm_80")]] OXIDE_INLINE FragmentA<__remove_const(T)> ldmatrix_a(Slice<T> shared, std::size_t stride) {
  const std::uint32_t lane = warp::lane_id();
  return {detail::load_matrices<4, false>(shared, lane % 16 * stride + lane / 16 * 8)};
}

/// From 16 rows of 8.
template <class T>
[[oxide::target("sm_80")]] OXIDE_INLINE FragmentB<__remove_const(T)> ldmatrix_b(Slice<T> shared, std::size_t stride) {
  return {detail::load_matrices<2, true>(shared, warp::lane_id() % 16 * stride)};
}

/// From the operand's transpose: 8 rows of 16.
template <class T>
[[oxide::target("sm_80")]] OXIDE_INLINE FragmentB<__remove_const(T)> ldmatrix_b_transposed(Slice<T> shared,
                                                                                           std::size_t stride) {
  const std::uint32_t lane = warp::lane_id();
  return {detail::load_matrices<2, false>(shared, lane % 8 * stride + lane / 8 % 2 * 8)};
}

/// `sum += a * b`.
template <class T>
[[oxide::target("sm_80")]] OXIDE_INLINE void mma_sync(Accumulator& sum, FragmentA<T> a, FragmentB<T> b) {
  constexpr const char* kType = detail::kPtxFloatName<T>;
  primitive::converged(warp::kSize);
  Float4 d = sum.values;
  [[oxide::unsafe("it touches only registers")]] {
    asm volatile((detail::Ptx("mma.sync.aligned.m16n8k16.row.col.f32", kType, kType,
                              ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"))
                 : "+f"(d.lanes[0]), "+f"(d.lanes[1]), "+f"(d.lanes[2]), "+f"(d.lanes[3])
                 : "r"(a.pairs.lanes[0]), "r"(a.pairs.lanes[1]), "r"(a.pairs.lanes[2]), "r"(a.pairs.lanes[3]),
                   "r"(b.pairs.lanes[0]), "r"(b.pairs.lanes[1]));
  }
  sum.values = d;
}

}  // namespace mma
}  // namespace oxide
