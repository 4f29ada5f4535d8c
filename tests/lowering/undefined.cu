// Indices that C++ leaves undefined. The optimiser could take each to be in range, and drop its check.
#include "loop_kernel.hpp"

LOOP(undefined_indices) {
  int far = 40;
  float huge = 1e30f;
  int unset[4];
  for (int i = 0; i < 3; ++i) unset[i] = i;
  unsigned sum = 0;
  for (const int index : unset) sum += index;
  return in[n << far] + in[static_cast<int>(huge)] + in[sum];
}

LOOP(remainder_by_length) { return in[static_cast<unsigned>(n) % in.len()]; }

LOOP(signed_division) { return in.subslice(0, 8)[n / m]; }

LOOP(lowest_over_minus_one) {
  const int quotient = (n | INT32_MIN) / (m | INT32_MIN);
  return in.subslice(0, 8)[quotient >> 28];
}

LOOP(leading_zeros) { return in.subslice(0, 32)[__builtin_clz(n)]; }

LOOP(trailing_zeros) { return in.subslice(0, 32)[__builtin_ctz(n)]; }

LOOP(magnitude) { return in.subslice(0, 32)[__builtin_abs(n) / (1 << 26)]; }

LOOP(byte_as_bool) { return in.subslice(0, 2)[reinterpret_cast<const bool&>(in[n])]; }

LOOP(unset_lane) {
  detail::NativeVector<int, 4> lanes;
  lanes[0] = n;
  return in[lanes[m & 3]];
}

LOOP(unset_flag) {
  struct {
    bool is_set;
  } flag;
  if (static_cast<std::size_t>(n) >= in.len()) return flag.is_set ? 7 : 8;
  return in[n];
}

[[oxide::device]] __attribute__((assume_aligned(64))) static const int* as_if_aligned(const int* pointer) {
  return pointer;
}

LOOP(claimed_alignment) {
  const auto misalignment = [&](int i) { return reinterpret_cast<std::uintptr_t>(as_if_aligned(&in[i])) % 64; };
  return in.subslice(0, 1)[misalignment(n) | misalignment(m)];
}

/// The prover does not follow a value through memory, but the optimiser does.
[[oxide::kernel]] void overflow_through_memory(Slice<const int> in, Slice<unsigned> out, int n, int m) {
  auto& own = reinterpret_cast<int&>(out[thread::index_1d()]);
  own = (n & INT32_MAX) + (m & INT32_MAX);
  own = in.subslice(0, 32)[own >> 26];
}
