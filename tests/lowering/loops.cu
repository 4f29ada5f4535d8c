// Loops whose checks the compiler moves. Each sums what it reads, so that only the reads matter.
#include "loop_kernel.hpp"

LOOP(counted) {
  unsigned sum = 0;
#line 1000
  for (int i = 0; i < n; ++i) sum += in[i + m];
  return sum;
}

LOOP(row_times_column) {
  unsigned sum = 0;
  for (int i = 0; i < n; ++i) sum += in[t * n + i] * in[i * m + t];
  return sum;
}

LOOP(inclusive) {
  unsigned sum = 0;
  for (int i = m; i <= n; i += 3) sum += in[i];
  return sum;
}

LOOP(backwards) {
  unsigned sum = 0;
  for (int i = n - 1; i >= m; --i) sum += in[i];
  return sum;
}

LOOP(do_while) {
  unsigned sum = 0;
  int i = m;
  do sum += in[i];
  while (++i < n);
  return sum;
}

LOOP(until_equal) {
  unsigned sum = 0;
  for (int i = m; i != n; ++i) sum += in[i];
  return sum;
}

LOOP(grid_stride) {
  unsigned sum = 0;
  for (const auto i : thread::grid_stride(n)) sum += in[i];
  return sum;
}

LOOP(second_variable) {
  unsigned sum = 0;
  for (int i = 0, at = t; i < n; ++i, at += m) sum += in[at];
  return sum;
}

LOOP(halving) {
  unsigned sum = 0;
  for (int s = n; s > 0; s /= 2) sum += in[t + s];
  return sum;
}

LOOP(doubling) {
  unsigned sum = 0;
  for (int s = 1; s < n; s *= 2) sum += in[t + s];
  return sum;
}

LOOP(triangle) {
  unsigned sum = 0;
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j <= i; ++j) sum += in[i * m + j];
  }
  return sum;
}

LOOP(whole_tiles) {
  unsigned sum = 0;
  for (int first = 0; first < n; first += 4) {
    for (int j = 0; j < 4; ++j) sum += in[first + j];
  }
  return sum;
}

LOOP(split_index) {
  unsigned sum = 0;
  for (int i = 0; i < n; ++i) sum += in[i % 4 * m + i / 4];
  return sum;
}

LOOP(guarded) {
  unsigned sum = 0;
  for (int i = -5; i < 100; ++i) {
    if (i + t >= 0 && i + t < n) sum += in[m + i + t];
  }
  return sum;
}

LOOP(clamped) {
  unsigned sum = 0;
  for (int i = -m; i <= m; ++i) sum += in[math::min(math::max(t + i, 0), n - 1)];
  return sum;
}

LOOP(subslices) {
  unsigned sum = 0;
  for (int row = 0; row < n; ++row) sum += in.subslice(row * m, m)[t];
  return sum;
}

LOOP(guarded_tiles_with_barriers) {
  unsigned sum = 0;
  for (int tile = 0; tile < (n + 3) / 4; ++tile) {
    if (tile * 4 + t < n) sum += in[m + tile * 4 + t];
    thread::sync_threads();
  }
  return sum;
}

/// Only some threads of a block could take the unchecked copy.
LOOP(leaves_early_with_barriers) {
  unsigned sum = 0;
  bool done = false;
  for (int i = 0; i < n; ++i) {
    if (!done) done = in[i + t * m] == 0;
    sum += done;
    thread::sync_threads();
  }
  return sum;
}

LOOP(leaves_early) {
  for (int i = 0; i < n; ++i) {
    if (in[i] == m) return i;
  }
  return 0;
}

LOOP(gather) {
  unsigned sum = 0;
  for (int i = 0; i < n; ++i) sum += in[in[i] + m];
  return sum;
}

LOOP(sparse_row) {
  unsigned sum = 0;
  for (int row = 0; row < n; ++row) {
    for (int i = in[row], end = in [row + 1]; i < end; ++i) sum += in[i + m];
  }
  return sum;
}

LOOP(stencil) { return in[n + t] + in[n + t - 1] + in[n + t + 1] + in[n + t - m] + in[n + t + m]; }

LOOP(guarded_stencil) {
  unsigned sum = in[n + t];
  if (t > 0) sum += in[n + t - 1];
  if (t < m) sum += in[n + t + 1];
  return sum + (n >= m ? in[n + t - m] : 0);
}

LOOP(asserting) {
#line 2000
  for (int i = 0; i < n; ++i) gpu_assert(i < m);
  if (in.len() == 3) debug::trap();
  return 0;
}

/// The proof takes every local to live as long as the kernel.
LOOP(dangling_local) {
  const int* indices = nullptr;
  {
    const int local[2] = {n, n + 1};
    indices = local;
  }
  return in[indices[t % 2]];
}

/// In 32 bits this index wraps round into the slice; in 64 it is far outside.
LOOP(overflowing) { return in[in[t] * 4 + n]; }

LOOP(overflowing_behind_a_guard) {
  unsigned sum = 0;
  for (int i = 0; i < n; ++i) {
    const int index = in[i] * 4;
    if (index >= 0 && index < m) sum += in[index];
  }
  return sum;
}
