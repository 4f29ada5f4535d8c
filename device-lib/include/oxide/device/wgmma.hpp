// Hopper's asynchronous matrix product. All 128 threads of a warpgroup must make each call.
#pragma once

#include <oxide/device/cusimd.hpp>
#include <oxide/device/matrix_descriptor.hpp>
#include <oxide/device/mma.hpp>

namespace oxide {
namespace wgmma {

inline constexpr std::uint32_t kWarpgroupSize = 128;

/// This warpgroup's position in its block.
OXIDE_INLINE std::uint32_t warpgroup_id() { return primitive::flat_thread_index() / kWarpgroupSize; }

/// A thread's part of a 64 x `Columns` result, of which each warp holds 16 rows. It starts as zero.
template <std::uint32_t Columns>
struct [[oxide::target("sm_90a")]] Accumulator {
  static_assert(Columns >= 8 && Columns <= 256 && Columns % 8 == 0, "give a result 8, 16, ... or 256 columns");

  float values[Columns / 2];

  // A member initialiser would become a loop, whose index keeps the values out of registers.
  OXIDE_INLINE Accumulator() { __builtin_memset(values, 0, sizeof(values)); }

  static constexpr std::uint32_t len() { return Columns / 2; }
  OXIDE_INLINE float& operator[](std::uint32_t index) {
    primitive::check_bounds(index, len());
    return values[index];
  }
  OXIDE_INLINE static std::uint32_t row(std::uint32_t index) {
    return warp::warp_id() % 4 * 16 + detail::result_row(index);
  }
  OXIDE_INLINE static std::uint32_t column(std::uint32_t index) { return detail::result_column(index); }

  /// Rounds this warp's 16 rows, from a column that is a multiple of 16, into a tile. It is a warp barrier.
  template <class T, std::uint32_t Width>
  OXIDE_INLINE void store_warp_rows(SharedTile<T, Width, 16>& tile, std::uint32_t first_column) const {
    using Element = typename SharedTile<T, Width, 16>::Element;
    static_assert(detail::HalfFloat<Element> && Width % 16 == 0 && Width <= Columns,
                  "store to a tile of f16 or bf16 whose width is a multiple of 16, and at most the result's");
    primitive::check_bounds(first_column, Columns - Width + 1);
    primitive::check(first_column % 16 == 0);
    const std::uint32_t lane = primitive::flat_thread_index() % warp::kSize;

    // Between two warp barriers it does not matter which lane writes what, so each declares an equal share.
    warp::sync();
    primitive::writes(reinterpret_cast<char*>(&tile) + lane * Width, Width);
    [[oxide::unsafe("the marker above is its footprint")]] {
#pragma unroll
      for (std::uint32_t column = 0; column < Width; column += 16) {
        const float* const block = values + (first_column + column) / 2;
        asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};"
                     :
                     : "r"(detail::shared_address(&tile(column + lane / 16 * 8, lane % 16))), "r"(pack<Element>(block)),
                       "r"(pack<Element>(block + 2)), "r"(pack<Element>(block + 4)), "r"(pack<Element>(block + 6))
                     : "memory");
      }
    }
    warp::sync();
  }

 private:
  template <class T>
  OXIDE_INLINE static std::uint32_t pack(const float* pair) {
    return __builtin_bit_cast(std::uint32_t, convert<T>(Float2{pair[0], pair[1]}));
  }
};

/// Comes before a run of multiplies, so that they see what the threads did to the accumulators.
[[oxide::target("sm_90a")]] OXIDE_INLINE void wgmma_fence() {
  primitive::converged(kWarpgroupSize);
  [[oxide::unsafe("it touches only registers")]] { asm volatile("wgmma.fence.sync.aligned;" : : : "memory"); }
}

/// Starts `sum += a * transpose(b)`, or overwrites `sum` unless `accumulate`. The tiles are read until it is waited
/// for.
template <class T, std::uint32_t Columns>
[[oxide::target("sm_90a")]] OXIDE_INLINE void wgmma_mma(Accumulator<Columns>& sum, SmemDescriptor<T, 64> a,
                                                        SmemDescriptor<T, Columns> b, bool accumulate = true) {
  constexpr const char* kType = detail::kPtxFloatName<T>;
  primitive::converged(kWarpgroupSize);
  const std::uint64_t a_bits = a.begin_read(primitive::kWgmmaQueue);
  const std::uint64_t b_bits = b.begin_read(primitive::kWgmmaQueue);
  primitive::uniform(a_bits, kWarpgroupSize);
  primitive::uniform(b_bits, kWarpgroupSize);
  float registers[128] = {};
  __builtin_memcpy(registers, sum.values, sizeof(sum.values));
  [[oxide::unsafe("the descriptors have declared its footprint")]] {
    asm volatile(
        (detail::Ptx("{ .reg .pred accumulate; setp.ne.b32 accumulate, %130, 0;\n"
                     "wgmma.mma_async.sync.aligned.m64n",
                     Columns, "k16.f32", kType, kType, " ", detail::Operands{Columns / 2},
                     ", %128, %129, accumulate, 1, 1, 0, 0; }"))
        : OXIDE_128_OPERANDS("+f", registers)
        : "l"(a_bits), "l"(b_bits), "r"(std::uint32_t{accumulate})
        : "memory");
  }
  __builtin_memcpy(sum.values, registers, sizeof(sum.values));
}

/// Makes a group of the multiplies since the last one.
[[oxide::target("sm_90a")]] OXIDE_INLINE void wgmma_commit_group() {
  primitive::converged(kWarpgroupSize);
  [[oxide::unsafe("the marker below is its meaning")]] {
    asm volatile("wgmma.commit_group.sync.aligned;" : : : "memory");
  }
  primitive::async_commit(primitive::kWgmmaQueue);
}

/// Waits for all but the newest `Pending` groups.
template <std::uint32_t Pending>
[[oxide::target("sm_90a")]] OXIDE_INLINE void wgmma_wait_group() {
  primitive::converged(kWarpgroupSize);
  [[oxide::unsafe("the marker below is its meaning")]] {
    asm volatile("wgmma.wait_group.sync.aligned %0;" : : "n"(Pending) : "memory");
  }
  primitive::async_wait(primitive::kWgmmaQueue, Pending);
}

/// The same, and keeps the compiler from moving uses of `sum` ahead of the wait.
template <std::uint32_t Pending, std::uint32_t Columns>
[[oxide::target("sm_90a")]] OXIDE_INLINE void wgmma_wait_group(Accumulator<Columns>& sum) {
  wgmma_wait_group<Pending>();
  float registers[128] = {};
  __builtin_memcpy(registers, sum.values, sizeof(sum.values));
  [[oxide::unsafe("it is empty")]] { asm volatile("" : OXIDE_128_OPERANDS("+f", registers)); }
  __builtin_memcpy(sum.values, registers, sizeof(sum.values));
}

enum class RegisterChange { Increase, Decrease };

/// Moves registers between the warpgroups of a block. An increase waits until others have given enough up.
/// It has an effect only in a kernel whose `launch_bounds` has a second argument.
template <RegisterChange Change, std::uint32_t PerThread>
[[oxide::target("sm_90a or sm_100a or sm_103a or sm_110a or sm_120a or sm_121a")]]
OXIDE_INLINE void setmaxnreg() {
  static_assert(PerThread >= 24 && PerThread <= 256 && PerThread % 8 == 0, "ask for 24, 32, ... or 256 registers");
  primitive::converged(kWarpgroupSize);
  primitive::sequenced(Change == RegisterChange::Increase ? primitive::kRaisesRegisters : primitive::kLowersRegisters,
                       PerThread);
  [[oxide::unsafe("it touches only registers")]] {
    asm volatile((detail::Ptx("setmaxnreg.", Change == RegisterChange::Increase ? "inc" : "dec", ".sync.aligned.u32 ",
                              PerThread, ";")));
  }
}

using oxide::make_smem_desc;

}  // namespace wgmma

using wgmma::wgmma_commit_group;
using wgmma::wgmma_fence;
using wgmma::wgmma_mma;
using wgmma::wgmma_wait_group;

}  // namespace oxide
