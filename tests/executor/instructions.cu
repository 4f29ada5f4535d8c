// What CUDA's own headers, libdevice and users' assembly ask of the executor. Each kernel traps on a wrong result.
// `zero` comes from the host, so that the compiler cannot work the answers out.
#include <oxide/cuda.hpp>
// The rest need CUDA's definitions first.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cuda/atomic>

using namespace oxide;

#define KERNEL(name) \
  [[oxide::kernel, oxide::block(32), oxide::unsafe("tests the operations themselves")]] void name(int zero)

[[oxide::device]] bool is_near(double value, double expected) {
  return fabs(value - expected) <= 1e-5 * fabs(expected);
}

KERNEL(library_math) {
  const float half = 0.5F + zero;
  gpu_assert(is_near(expf(half), 1.6487213) && is_near(__expf(half), 1.6487213) && is_near(rsqrtf(half), 1.4142136));
  gpu_assert(is_near(erfinvf(half), 0.47693628) && is_near(erfinv(+half * 1.0), 0.47693628));
  gpu_assert(is_near(normcdff(half), 0.69146246) && is_near(normcdf(half * 1.0), 0.69146246));
  gpu_assert(is_near(sinpif(half / 3), 0.5) && is_near(cospi(half / 1.5), 0.5) && is_near(rsqrt(half * 8.0), 0.5));
  gpu_assert(is_near(rcbrtf(half / 4), 2) && is_near(__fdividef(1, half), 2) && __saturatef(4 * half) == 1);
  float sine = 0, cosine = 0;
  sincosf(half, &sine, &cosine);
  gpu_assert(is_near(sine, 0.47942554) && is_near(cosine, 0.87758256));
  int exponent = 0;
  gpu_assert(frexpf(12 * half, &exponent) == 0.75F && exponent == 3 && lroundf(5 * half) == 3 && isnan(sqrtf(-half)));
}

KERNEL(directed_rounding) {
  const float one = 1.0F + zero, tiny = 1e-10F, next = 1.00000012F;
  gpu_assert(__fadd_ru(one, tiny) == next && __fadd_rd(one, tiny) == 1 && __fadd_rz(-one, -tiny) == -1);
  gpu_assert(__fmul_ru(next * one, next) > __fmul_rd(next * one, next) && __fdiv_ru(one, 3) > __fdiv_rd(one, 3));
  gpu_assert(__dsqrt_ru(2.0 * one) > __dsqrt_rd(2.0 * one) && __fsub_rd(one, tiny) < 1);
  gpu_assert(__float2int_rn(2.5F * one) == 2 && __float2int_ru(2.1F * one) == 3 && __float2int_rd(-2.1F * one) == -3);
  gpu_assert(__double2float_ru(one + 1e-12) == next && __double2float_rz(-one - 1e-7) == -1);
  gpu_assert(__int2float_ru(16777217 + zero) == 16777218.0F && __ll2float_rd((1LL << 60) - 1 + zero) < 0x1p60F);
  gpu_assert(static_cast<int>(1e20F * one) == 2147483647 && __float2uint_rz(-one) == 0);
}

KERNEL(bits) {
  const unsigned word = 0x12345678U + zero;
  gpu_assert(__popc(word) == 13 && __clz(word) == 3 && __ffs(word) == 4 && __brev(word) == 0x1e6a2c48U);
  gpu_assert(__byte_perm(word, 0xaabbccddU, 0x7410) == 0xaadd5678U && __umulhi(word, 1U << 16) == 0x1234);
  gpu_assert(__mulhi(-1 - zero, 5) == -1 && __sad(3 + zero, 10, 1) == 8 &&
             __funnelshift_l(word, word, 8) == 0x34567812U);
  gpu_assert(__double2hiint(1.0 + zero) == 0x3ff00000 && __hiloint2double(0x40000000, zero) == 2.0);
  unsigned selected = 0;
  asm("lop3.b32 %0, %1, %2, %3, 0xca;" : "=r"(selected) : "r"(0xffff0000U), "r"(word), "r"(~word));
  asm("{ .reg .pred p; setp.gt.s32 p, %1, -1; selp.u32 %0, %0, 0, p; add.u32 %0, %0, 1; }"
      : "+r"(selected)
      : "r"(zero));
  gpu_assert(selected == 0x1234a988U);
}

KERNEL(halves) {
  const __half2 a = __floats2half2_rn(1.5F + zero, -2.0F), b = __float2half2_rn(4.0F + zero);
  const float2 sum = __half22float2(__hfma2(a, b, __hneg2(a)));
  gpu_assert(sum.x == 4.5F && sum.y == -6.0F && __low2float(__lowhigh2highlow(__hmax2(a, __habs2(a)))) == 2.0F);
  gpu_assert(__hlt(__high2half(a), __low2half(a)) && __hblt2(a, b) && __low2float(__hgt2(b, a)) == 1.0F);
  gpu_assert(__half2float(__float2half_ru(2049.0F + zero)) == 2050 &&
             __half2float(__float2half_rn(2049.0F + zero)) == 2048);
  gpu_assert(__half2int_rn(__low2half(a)) == 2 && __half2float(__hdiv(__low2half(b), __high2half(a))) == -2);
  gpu_assert(__half2float(hsqrt(__low2half(b))) == 2 && fabsf(__half2float(hexp(__low2half(a))) - 4.48F) < 0.01F);

  const __nv_bfloat162 c = __floats2bfloat162_rn(257.0F + zero, 259.0F);
  gpu_assert(__low2float(c) == 256 && __high2float(c) == 260 && __high2float(__hadd2(c, c)) == 520);
  gpu_assert(__bfloat162float(__double2bfloat16(257.0000000001 + zero)) == 258 && __low2float(__hmul2(c, c)) == 65536);
}

KERNEL(warp_operations) {
  const unsigned lane = threadIdx.x + zero;
  gpu_assert(__shfl_sync(~0U, lane, 3, 8) == (lane & 24) + 3);
  gpu_assert(__shfl_xor_sync(~0U, 0.5 * lane, 5) == 0.5 * (lane ^ 5));
  gpu_assert(__shfl_up_sync(~0U, lane, 2, 16) == (lane % 16 < 2 ? lane : lane - 2));
  gpu_assert(__shfl_down_sync(~0U, lane, 3, 4) == (lane % 4 == 0 ? lane + 3 : lane));
  gpu_assert(__ballot_sync(~0U, lane % 4 == 0) == 0x11111111U);
  gpu_assert(__uni_sync(~0U, lane > 40));
  gpu_assert(__match_any_sync(~0U, lane / 8) == 0xffU << (lane & 24));
  gpu_assert(__reduce_add_sync(~0U, lane) == 496);
  gpu_assert(__reduce_min_sync(~0U, 3 - static_cast<int>(lane)) == -28);
  gpu_assert(__reduce_or_sync(~0U, lane) == 31);
  unsigned sum = 0;
  asm volatile(
      "{ .reg .u32 r; .reg .pred p; shfl.sync.down.b32 r|p, %1, 16, 31, -1; @p add.u32 r, r, %1; mov.u32 %0, r; }"
      : "=r"(sum)
      : "r"(lane));
  gpu_assert(sum == (lane < 16 ? 2 * lane + 16 : lane));
  int same = 0;
  gpu_assert(__match_all_sync(~0U, zero, &same) == ~0U && same);
  gpu_assert(__syncthreads_count(lane < 5) == 5);
  gpu_assert(__syncthreads_or(lane == 9));
  gpu_assert(!__syncthreads_and(lane != 9));
}

KERNEL(atomics) {
  __shared__ int count, highest;
  __shared__ unsigned wrapped;
  __shared__ float total;
  __shared__ __half2 pair;
  if (threadIdx.x == 0) {
    total = wrapped = count = highest = zero;
    pair = __float2half2_rn(0);
  }
  __syncthreads();
  cuda::atomic_ref<int, cuda::thread_scope_block> counter(count);
  for (int seen = counter.load(); !counter.compare_exchange_weak(seen, seen + 2);) {
  }
  counter.fetch_sub(1, cuda::memory_order_acq_rel);
  cuda::std::atomic_ref<float>(total).fetch_add(0.5F);
  atomicMax(&highest, static_cast<int>(threadIdx.x));
  atomicInc(&wrapped, 4);
  atomicAdd(&pair, __floats2half2_rn(1, 2));
  __syncthreads();
  gpu_assert(count == 32 && total == 16 && highest == 31 && wrapped == 2 && __high2float(pair) == 64);
}

[[oxide::device]] int doubled(int value) { return 2 * value + threadIdx.x; }
[[oxide::device]] int negated(int value) { return -value; }

KERNEL(calls) {
  int (*const table[])(int) = {doubled, negated};
  gpu_assert(table[threadIdx.x % 2](7 + zero) == (threadIdx.x % 2 ? -7 : 14 + static_cast<int>(threadIdx.x)));
}

__device__ int launches = 40;

[[oxide::kernel, oxide::block(1), oxide::unsafe("one thread")]] void count_launches(Slice<int> out) {
  out[0] = ++launches;
}

[[oxide::kernel]] void divide(DisjointSlice<int> out, int dividend, int divisor) {
  if (auto slot = out.get_mut_indexed()) *slot = dividend / divisor + dividend % divisor;
}
