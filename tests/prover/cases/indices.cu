// Loops, widths, wrapping and atomics.
#include <cassert>

// launch:
// expect: ok
__global__ void vectors_and_tail(float* x, int n) {
  __builtin_assume(n >= 0);
  const int first = blockIdx.x * blockDim.x + threadIdx.x, stride = gridDim.x * blockDim.x;
  for (int i = first; i < n / 4; i += stride) reinterpret_cast<float4*>(x)[i] = float4{};
  for (int i = n / 4 * 4 + first; i < n; i += stride) x[i] = 0;
}

// launch: --block=64
// expect: race
__global__ void vectors_run_into_the_next_row(float* x, int columns) {
  __builtin_assume(columns > 0 && columns <= 4096);
  float* const row = x + (size_t)blockIdx.x * columns;
  for (int i = threadIdx.x * 4; i < columns; i += 256) {
    for (int j = 0; j < 4; ++j) row[i + j] = 0;  // <- here
  }
}

// launch:
// expect: ok
__global__ void unrolled_grid_stride(float* x, size_t n) {
  const size_t stride = (size_t)gridDim.x * blockDim.x;
  size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  for (; i + 3 * stride < n; i += 4 * stride) {
    for (int j = 0; j < 4; ++j) x[i + j * stride] *= 2;
  }
  for (; i < n; i += stride) x[i] *= 2;
}

// launch:
// expect: ok
__global__ void one_chunk_each(float* x, int n, int chunk) {
  __builtin_assume(chunk > 0);
  const int begin = int(blockIdx.x * blockDim.x + threadIdx.x) * chunk;
  for (int i = begin; i < min(begin + chunk, n); ++i) x[i] = 0;
}

// launch: --block=32
// expect: race
__global__ void chunks_share_an_end(float* x, int n, int chunk) {
  __builtin_assume(chunk > 0);
  const int begin = int(blockIdx.x * blockDim.x + threadIdx.x) * chunk;
  for (int i = begin; i <= min(begin + chunk, n - 1); ++i) x[i] = 0;  // <- here
}

// launch: --block=64
// expect: ok
__global__ void walks_a_pointer(float* x, int n) {
  float* const row = x + (size_t)blockIdx.x * n;
  for (float* p = row + threadIdx.x; p < row + n; p += 64) *p = 0;
}

// launch: --block=256
// expect: ok
__global__ void bytes_of_their_own(unsigned char* flags) { flags[blockIdx.x * 256 + threadIdx.x] = 1; }

// launch: --block=256
// expect: race
__global__ void packs_nibbles(unsigned char* out) {
  const unsigned i = blockIdx.x * 256 + threadIdx.x;
  out[i / 2] |= 1U << i % 2 * 4;  // <- here
}

struct Flags {
  unsigned low : 16;
  unsigned high : 16;
};

// launch: --block=2
// expect: race
__global__ void bit_fields_share_a_word(Flags* flags) {
  if (threadIdx.x == 0) flags->low = 1;
  if (threadIdx.x == 1) flags->high = 1;
}

// launch: --block=512
// expect: race
__global__ void narrow_index(int* out) {
  const unsigned char i = threadIdx.x;
  out[i] = 1;  // <- here
}

// launch: --block=256
// expect: ok
__global__ void rotates_by_any_amount(int* out, unsigned shift) { out[(threadIdx.x + shift) % 256] = 1; }

// launch: --block=256
// expect: unproven
// says: gridDim.x
__global__ void unsigned_product_may_wrap(int* out, unsigned columns) {
  if (threadIdx.x < columns) out[blockIdx.x * columns + threadIdx.x] = 1;
}

// launch: --block=256
// expect: ok
__global__ void hashes_wrap_freely(const float* in, float* out, unsigned seed) {
  const unsigned i = blockIdx.x * 256 + threadIdx.x;
  if ((i * 40503U + seed) % 7 < 3) out[i] = in[i];
}

// launch: --block=256
// expect: unproven
// says: the index comes from memory
__global__ void scatters(const int* to, float* out) { out[to[blockIdx.x * 256 + threadIdx.x]] = 1; }

// launch: --block=256
// expect: race
__global__ void counts_without_atomics(const unsigned char* in, int* out) {
  __shared__ int bins[256];
  bins[threadIdx.x] = 0;
  __syncthreads();
  ++bins[in[blockIdx.x * 256 + threadIdx.x]];  // <- here
  __syncthreads();
  atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

// launch: --block=128
// expect: race
// says: scope
__global__ void block_atomic_between_blocks(int* total) { atomicAdd_block(total, blockIdx.x + threadIdx.x); }

// launch: --block=128
// expect: ok
__global__ void block_atomic_of_its_own(int* totals) { atomicAdd_block(&totals[blockIdx.x], threadIdx.x); }

// launch: --block=64
// expect: unproven
__global__ void last_block_adds_up(float* partial, unsigned* tickets, float* out) {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    partial[blockIdx.x] = 1;
    __threadfence();
    is_last = atomicAdd(tickets, 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (is_last && threadIdx.x < gridDim.x) atomicAdd(out, partial[threadIdx.x]);
}

// launch: --block=128
// expect: ok
__global__ void one_thread_holds_the_label(const int* labels, float* loss, int classes) {
  for (int c = threadIdx.x; c < classes; c += 128) {
    if (c == labels[blockIdx.x]) loss[blockIdx.x] = 1;
  }
}

// launch: --block=128
// expect: unproven
// says: n <= 256
__global__ void table_of_unstated_size(const float* in, int n) {
  __shared__ float table[256];
  for (int i = threadIdx.x; i < n; i += 128) table[i] = in[i];
}

// launch: --block=128
// expect: out-of-bounds
__global__ void table_too_small_for_its_stated_size(const float* in, int n) {
  __builtin_assume(n <= 512);
  __shared__ float table[256];
  for (int i = threadIdx.x; i < n; i += 128) table[i] = in[i];  // <- here
}

struct Scratch {
  float values[32];
  int count;
};

// launch: --block=33
// expect: out-of-bounds
__global__ void runs_into_the_next_member() {
  __shared__ Scratch scratch;
  scratch.values[threadIdx.x] = 0;  // <- here
}

// launch: --block=64 --shared-bytes=128
// expect: out-of-bounds
__global__ void dynamic_size_in_elements() {
  extern __shared__ float pool[];
  pool[threadIdx.x] = 0;  // <- here
}

// launch: --block=64
// expect: race
__global__ void extern_arrays_are_one(float* out) {
  extern __shared__ float first[];
  extern __shared__ float second[];
  first[threadIdx.x] = 1;
  second[63 - threadIdx.x] = 2;
  __syncthreads();
  out[threadIdx.x] = first[threadIdx.x];
}

// launch:
// expect: unproven
// says: --block=256
__global__ void needs_its_block_shape(float* out) {
  __shared__ float tile[256];
  tile[threadIdx.x] = 1;
  __syncthreads();
  out[blockIdx.x * 256 + threadIdx.x] = tile[255 - threadIdx.x];
}

// launch:
// expect: ok
__global__ void asserts_its_block_size(int n) {
  assert(blockDim.x <= 64);
  __shared__ int tile[64];
  tile[threadIdx.x] = n;
}

// launch:
// expect: ok
__global__ void steps_before_it_continues(float* x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  while (i < n) {
    if (x[i] < 0) {
      i += gridDim.x * blockDim.x;
      continue;
    }
    x[i] *= 2;
    i += gridDim.x * blockDim.x;
  }
}

// launch: --block=64
// expect: race
__global__ void steps_short_before_it_continues(float* x, int n) {
  int i = threadIdx.x;
  while (i < n) {
    if (x[i] == 0 && i % 2 == 0) {
      i += 63;
      continue;
    }
    x[i] = 1;
    i += 64;
  }
}

// launch: --block=64
// expect: ok
__global__ void steps_in_the_inner_loop(float* x, int rounds) {
  float* next = x + threadIdx.x;
  for (int round = 0; round < rounds; ++round) {
    for (int part = 0; part < 4; ++part, next += 64) *next = 0;
  }
}

// launch:
// expect: ok
__global__ void image_to_columns(float* columns, int channels, int window, int height, int width) {
  __builtin_assume(height > 0 && width > 0);
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= channels * height * width) return;
  const int x = i % width, y = i / width % height, channel = i / width / height;
  for (int row = 0; row < window; ++row) {
    for (int column = 0; column < window; ++column)
      columns[(((channel * window + row) * window + column) * height + y) * width + x] = 1;
  }
}

// launch:
// expect: race
__global__ void image_to_columns_one_too_far(float* columns, int channels, int window, int height, int width) {
  __builtin_assume(height > 0 && width > 0);
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= channels * height * width) return;
  const int x = i % width, y = i / width % height, channel = i / width / height;
  for (int row = 0; row <= window; ++row) {
    for (int column = 0; column < window; ++column)
      columns[(((channel * window + row) * window + column) * height + y) * width + x] = 1;  // <- here
  }
}

// launch:
// expect: ok
__global__ void digits_by_subtraction(float* out, int rows) {
  int rest = blockIdx.x * blockDim.x + threadIdx.x;
  if (rest >= rows * 36) return;
  const int row = rest / 36;
  rest -= row * 36;
  const int plane = rest / 12;
  rest -= plane * 12;
  const int group = rest / 3;
  rest -= group * 3;
  out[((plane * 3 + rest) * rows + row) * 4 + group] = 1;
}

// launch:
// expect: race
__global__ void digits_by_wrong_subtraction(float* out, int rows) {
  int rest = blockIdx.x * blockDim.x + threadIdx.x;
  if (rest >= rows * 36) return;
  const int row = rest / 36;
  rest -= row * 35;
  out[rest * 2 + row * 2] = 1;  // <- here
}

// launch:
// expect: ok
__global__ void outer_digit_moved_inwards(float* out, int a, int b, int c) {
  __builtin_assume(a >= 0 && b >= 0);
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < c * b * a) out[(i % a * c + i / a / b) * b + (b - 1 - i / a % b)] = 1;
}

// launch:
// expect: race
__global__ void outer_digit_one_too_large(float* out, int a, int b, int c) {
  __builtin_assume(a >= 0 && b >= 0);
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i <= c * b * a) out[(i % a * c + i / a / b) * b + (b - 1 - i / a % b)] = 1;  // <- here
}

// launch:
// expect: ok
__global__ void strided_loops_between_digits(float* out, int rows, int planes, int depth) {
  for (int row = blockIdx.x; row < rows; row += gridDim.x) {
    for (int part = threadIdx.x; part < 4; part += blockDim.x) {
      for (int plane = 0; plane < planes; ++plane) {
        for (int z = 0; z < depth; ++z) out[((part * planes + plane) * rows + row) * depth + z] = 1;
      }
    }
  }
}

// launch:
// expect: ok
__global__ void kept_in_each_row(const int* in, int* out, int rows, int width) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  int kept = 0;
  for (int i = 0; i < width; ++i) {
    if (in[row * width + i] >= 0) out[row * width + kept++] = i;
  }
}

// launch:
// expect: race
__global__ void kept_twice_in_each_row(const int* in, int* out, int rows, int width) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  for (int i = 0, kept = 0; i < width; ++i) {
    if (in[row * width + i] < 0) continue;
    out[row * width + kept] = i;  // <- here
    kept += 2;
  }
}

// launch:
// expect: ok
__global__ void swap_across_a_bit(float* state, int bit, long pairs) {
  __builtin_assume(bit >= 0 && bit < 30);
  const long i = blockIdx.x * static_cast<long>(blockDim.x) + threadIdx.x;
  if (i >= pairs) return;
  const long first = i >> bit << (bit + 1) | (i & ((1L << bit) - 1));
  const float saved = state[first];
  state[first] = state[first | 1L << bit];
  state[first | 1L << bit] = saved;
}

// launch:
// expect: race
__global__ void swap_with_no_room_for_the_bit(float* state, int bit, long pairs) {
  __builtin_assume(bit >= 0 && bit < 30);
  const long i = blockIdx.x * static_cast<long>(blockDim.x) + threadIdx.x;
  if (i >= pairs) return;
  const long first = i >> bit << bit | (i & ((1L << bit) - 1));
  state[first] = state[first | 1L << bit];  // <- here
}
