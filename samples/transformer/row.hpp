// One row of a matrix, shared out among the threads of a block.
#pragma once

#include "lanes.hpp"

namespace transformer {

/// How many elements a thread loads at once.
inline constexpr unsigned kBatch = 16;
inline constexpr unsigned kMaxRowThreads = 1024;

/// A block for each row, with a thread for each batch where that many fit.
inline oxide::LaunchConfig config_for_rows(std::size_t rows, unsigned columns) {
  const unsigned warps = (columns + 32 * kBatch - 1) / (32 * kBatch);
  return {.grid_dim = rows, .block_dim = 32 * warps < kMaxRowThreads ? 32 * warps : kMaxRowThreads};
}

/// This block's row, as `length` vectors.
template <unsigned Lanes, class T>
[[oxide::device]] auto row_of(Slice<T> matrix, unsigned length) {
  return matrix.template as_vectors<Lanes>().subslice(std::size_t{oxide::thread::blockIdx_x()} * length, length);
}

/// Each thread keeps its first batch in registers, so a row of up to 16,384 elements is read only once.
/// The rest of a longer one is read again in each pass.
template <unsigned Lanes>
class Row {
 public:
  /// `padding` fills the part of a batch that lies past the row's end.
  [[oxide::device]] Row(Slice<const bf16> matrix, unsigned length, float padding)
      : vectors_(row_of<Lanes>(matrix, length)), padding_(padding), kept_(load(first_column())) {}

  /// Calls `visit(values)` with each of this thread's batches.
  template <class Visit>
  [[oxide::device]] void for_each(Visit visit) const {
    for_each_batch([&](unsigned /*first*/, const Batch& batch) {
      visit(convert<float>(__builtin_bit_cast(Packed<kBatch>, batch)));
    });
  }

  /// Writes `function(column, values)` for each vector into the same row of `out`. `column` counts vectors.
  template <class Function>
  [[oxide::device]] void transform(Slice<bf16> out, Function function) const {
    const auto row = row_of<Lanes>(out, length());
    for_each_batch([&](unsigned first, const Batch& batch) {
#pragma unroll
      for (unsigned item = 0; item < kItems; ++item) {
        const unsigned column = first + item * 32;
        if (column < length()) row[column] = convert<bf16>(function(column, convert<float>(batch.items[item])));
      }
    });
  }

 private:
  static constexpr unsigned kItems = kBatch / Lanes;
  struct Batch {
    Packed<Lanes> items[kItems];
  };

  [[oxide::device]] unsigned length() const { return vectors_.len(); }

  /// A warp's batches lie together, with its lanes side by side in each item.
  [[oxide::device]] static unsigned first_column() {
    const unsigned t = oxide::thread::threadIdx_x();
    return t / 32 * 32 * kItems + t % 32;
  }

  [[oxide::device]] Batch load(unsigned first) const {
    Batch batch;
#pragma unroll
    for (unsigned item = 0; item < kItems; ++item) {
      const unsigned column = first + item * 32;
      batch.items[item] = Packed<Lanes>::splat(static_cast<bf16>(padding_));
      if (column < length()) batch.items[item] = vectors_[column];
    }
    return batch;
  }

  template <class Visit>
  [[oxide::device]] void for_each_batch(Visit visit) const {
    const unsigned stride = kItems * oxide::thread::blockDim_x();
    visit(first_column(), kept_);
#pragma nounroll
    for (unsigned first = first_column() + stride; first < length(); first += stride) visit(first, load(first));
  }

  Slice<const Packed<Lanes>> vectors_;
  float padding_;
  Batch kept_;
};

}  // namespace transformer
