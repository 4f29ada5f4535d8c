// Indices that only an invariant, a table or a vote bounds, each beside a near miss.
#include <cassert>

// launch:
// expect: ok
__global__ void insert_into_best(const float* in, float* out, int n) {
  float best[8] = {};
  for (int i = 0; i < n; ++i) {
    int place = 7;
    while (place > 0 && best[place - 1] >= in[i]) --place;
    best[place] = in[i];
  }
  out[blockIdx.x * blockDim.x + static_cast<size_t>(threadIdx.x)] = best[n & 7];
}

// launch: --block=32 --grid=2
// expect: out-of-bounds
__global__ void insert_before_best(const float* in, float* out, int n) {
  float best[8] = {};
  for (int i = 0; i < n; ++i) {
    int place = 7;
    while (place >= 0 && best[place] >= in[i]) --place;
    best[place] = in[i];  // <- here
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = best[n & 7];
}

// launch: --block=32 --grid=2
// expect: ok
__global__ void walk_with_a_stack(const int* nodes, int* out) {
  int stack[32];
  int depth = 0;
  stack[depth++] = 0;
  while (depth > 0) {
    const int node = stack[--depth];
    if (nodes[2 * node] < 0 || depth + 2 > 32) continue;
    stack[depth++] = nodes[2 * node];
    stack[depth++] = nodes[2 * node + 1];
    ++out[blockIdx.x * blockDim.x + threadIdx.x];
  }
}

// launch: --block=32 --grid=2
// expect: unproven
__global__ void walk_with_a_short_stack(const int* nodes, int* out) {
  int stack[32];
  int depth = 0;
  stack[depth++] = 0;
  while (depth > 0) {
    const int node = stack[--depth];
    if (nodes[2 * node] != 7 || depth + 1 > 32) continue;
    stack[depth++] = nodes[2 * node];
    stack[depth++] = nodes[2 * node + 1];
    ++out[blockIdx.x * blockDim.x + threadIdx.x];
  }
}

constexpr int kOrder[8] = {0, 4, 2, 6, 1, 5, 3, 7};
constexpr int kRepeating[8] = {0, 4, 2, 6, 1, 4, 3, 7};
constexpr int kTooFar[8] = {0, 4, 2, 6, 1, 5, 3, 8};

// launch: --block=8 --grid=4
// expect: ok
__global__ void permute_by_table(float* out) { out[blockIdx.x * 8 + kOrder[threadIdx.x]] = 1; }

// launch: --block=8 --grid=4
// expect: race
__global__ void table_with_a_repeat(float* out) { out[blockIdx.x * 8 + kRepeating[threadIdx.x]] = 1; }

// launch: --block=8 --grid=4
// expect: race
__global__ void table_into_the_next_block(float* out) { out[blockIdx.x * 8 + kTooFar[threadIdx.x]] = 1; }

// launch: --block=256 --grid=4
// expect: ok
__global__ void reverse_bits(float* out, unsigned bits) {
  __builtin_assume(bits > 0 && bits <= 10);
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < 1U << bits) out[__brev(i) >> (32 - bits)] = 1;
}

// launch: --block=256 --grid=1
// expect: unproven
__global__ void reverse_too_few_bits(float* out) { out[__brev(threadIdx.x) >> 25] = 1; }

// launch: --block=128 --grid=4
// expect: ok
__global__ void first_voter_writes(const int* in, int* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned votes = __ballot_sync(~0U, in[i] >= 0);
  if (threadIdx.x % 32 + 1 == static_cast<unsigned>(__ffs(static_cast<int>(votes)))) out[i / 32] = 1;
}

// launch: --block=128 --grid=4
// expect: race
__global__ void first_voters_share_a_place(const int* in, int* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned votes = __ballot_sync(~0U, in[i] >= 0);
  if (threadIdx.x % 32 + 1 == static_cast<unsigned>(__ffs(static_cast<int>(votes)))) out[i / 64] = 1;
}

// launch: --block=128 --grid=4
// expect: ok
__global__ void winner_writes(const unsigned* in, int* out, int n) {
  unsigned winner = 0;
  for (int i = 0; i < n; ++i) winner = max(winner, in[i]);
  if (threadIdx.x == winner) out[blockIdx.x] = 1;
}

// launch: --block=128 --grid=4
// expect: race
__global__ void everyone_wins(const unsigned* in, int* out, int n) {
  unsigned winner = threadIdx.x;
  for (int i = 0; i < n; ++i) winner = max(winner, in[i]);
  if (threadIdx.x == winner) out[blockIdx.x] = 1;  // <- here
}

// launch:
// expect: ok
__global__ void swap_rows(float* matrix, int n, int first, int second) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= n) return;
  const float saved = matrix[first * n + column];
  matrix[first * n + column] = matrix[second * n + column];
  matrix[second * n + column] = saved;
}

// launch:
// expect: unproven
// says: if every launch has first >= 0 && first + 1 <= n && second >= 0 && second + 1 <= n
__global__ void swap_columns(float* matrix, int n, int first, int second) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n) return;
  const float saved = matrix[row * n + first];
  matrix[row * n + first] = matrix[row * n + second];
  matrix[row * n + second] = saved;
}

// launch:
// expect: ok
__global__ void digits_put_back(float* out, int rows, int columns) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = i / columns;
  out[row / rows * rows * columns + row % rows * columns + i % columns] = 1;
}

// No other shape is suggested, though every proof would go through in one.
// launch:
// expect: race
__global__ void stated_shape_collides(float* out) {
  __builtin_assume(blockDim.x == 64);
  out[blockIdx.x * size_t{32} + threadIdx.x] = 1;  // <- here
}

// launch: --block=128
// expect: unproven
// says: breaks its own assert
__global__ void launched_against_its_assumption(float* out) {
  __builtin_assume(blockDim.x == 64);
  out[0] = 1;
}

// launch: --block=128
// expect: unproven
// says: breaks its own assert
__global__ void launched_against_its_assertion(float* out) {
  assert(blockDim.x == 64);
  out[0] = 1;
}
