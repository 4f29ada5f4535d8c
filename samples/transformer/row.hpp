// One row of a matrix, shared out among a team of threads.
#pragma once

#include "lanes.hpp"

namespace transformer {

namespace cg = oxide::cooperative_groups;

/// How many elements a thread loads at once.
inline constexpr unsigned kBatch = 32;
inline constexpr unsigned kMaxRowThreads = 1024;

/// A block for each row, with a thread for each batch where that many fit.
struct BlockTeam {
  using Group = cg::ThreadBlock;
  /// How many neighbouring threads load neighbouring vectors.
  static constexpr unsigned kAbreast = 32;

  [[oxide::device]] static unsigned size() { return oxide::thread::blockDim_x(); }
  [[oxide::device]] static unsigned rank() { return oxide::thread::threadIdx_x(); }
  [[oxide::device]] static std::size_t row() { return oxide::thread::blockIdx_x(); }

  static oxide::LaunchConfig config(std::size_t rows, unsigned columns) {
    const unsigned threads = (columns + 32 * kBatch - 1) / (32 * kBatch) * 32;
    return {.grid_dim = rows, .block_dim = threads < kMaxRowThreads ? threads : kMaxRowThreads};
  }
};

/// Eight lanes for each row. With short rows, the GPU could not start blocks fast enough.
struct TileTeam {
  static constexpr unsigned kAbreast = 8;
  using Group = cg::WarpTile<kAbreast>;

  static constexpr unsigned size() { return kAbreast; }
  [[oxide::device]] static unsigned rank() { return oxide::thread::index_1d().get() % size(); }
  [[oxide::device]] static std::size_t row() { return oxide::thread::index_1d().get() / size(); }

  static oxide::LaunchConfig config(std::size_t rows, unsigned /*columns*/) {
    return oxide::LaunchConfig::for_num_elems(rows * size());
  }
};

/// `length` counts vectors.
struct Matrix {
  std::size_t rows;
  unsigned length;
};

/// Calls `launch(team, lanes, config, matrix)`, for a matrix in `x` whose rows have so many columns.
template <class Launch, class... Views>
void with_rows(Input x, std::size_t columns, const Launch& launch, const Views&... others) {
  if (columns > INT32_MAX) throw oxide::LaunchError("a row has 2^31 elements or more");
  if (columns == 0 || x.len() % columns != 0) throw oxide::LaunchError("the matrix is not made of whole rows");
  const std::size_t rows = x.len() / columns;
  const auto with_team = [&](auto team) {
    const auto run = [&](auto lanes) {
      launch(team, lanes, team.config(rows, columns), Matrix{rows, static_cast<unsigned>(columns / lanes)});
    };
    with_lanes(columns, run, x, others...);
  };
  columns <= 2 * TileTeam::size() * kBatch ? with_team(TileTeam{}) : with_team(BlockTeam{});
}

/// This team's row as vectors. It is empty for a team past the last row, which must still join its warp's shuffles.
template <class Team, unsigned Lanes, class T>
[[oxide::device]] auto row_of(Slice<T> elements, Matrix matrix) {
  const bool exists = Team::row() < matrix.rows;
  return elements.template as_vectors<Lanes>().subslice(exists ? Team::row() * matrix.length : 0,
                                                        exists ? matrix.length : 0);
}

/// Each thread keeps its first batch in registers, so a row of up to 32,768 elements is read only once.
/// The rest of a longer one is read again in each pass.
template <class Team, unsigned Lanes>
class Row {
 public:
  /// `padding` fills the part of a batch that lies past the row's end.
  [[oxide::device]] Row(Slice<const bf16> elements, Matrix matrix, float padding)
      : matrix_(matrix), vectors_(row_of<Team, Lanes>(elements, matrix)), padding_(padding) {}

  /// The first pass: calls `visit(values)` with each of this thread's batches.
  template <class Visit>
  [[oxide::device]] void read(Visit visit) {
    const auto visit_batch = [&](unsigned /*first*/, const Batch& batch) {
      visit(convert<float>(__builtin_bit_cast(Packed<kBatch>, batch)));
    };
    // The kept batch comes last, so that there is never more than one in registers.
    for_later_batches(visit_batch);
    kept_ = load(first_column());
    visit_batch(first_column(), kept_);
  }

  /// The second pass: writes `function(column, values)` for each vector into the same row of `out`.
  template <class Function>
  [[oxide::device]] void transform(Slice<bf16> out, Function function) const {
    if (Team::row() >= matrix_.rows) return;
    const auto row = out.as_vectors<Lanes>().subslice(Team::row() * matrix_.length, matrix_.length);
    const auto write = [&](unsigned first, const Batch& batch) {
#pragma unroll
      for (unsigned item = 0; item < kItems; ++item) {
        const unsigned column = first + item * Team::kAbreast;
        if (column < matrix_.length) row[column] = convert<bf16>(function(column, convert<float>(batch.items[item])));
      }
    };
    write(first_column(), kept_);
    for_later_batches(write);
  }

 private:
  static constexpr unsigned kItems = kBatch / Lanes;
  struct Batch {
    Packed<Lanes> items[kItems];
  };

  [[oxide::device]] static unsigned first_column() {
    return Team::rank() / Team::kAbreast * Team::kAbreast * kItems + Team::rank() % Team::kAbreast;
  }

  [[oxide::device]] Batch load(unsigned first) const {
    Batch batch;
#pragma unroll
    for (unsigned item = 0; item < kItems; ++item) {
      const unsigned column = first + item * Team::kAbreast;
      batch.items[item] = Packed<Lanes>::splat(static_cast<bf16>(padding_));
      if (column < vectors_.len()) batch.items[item] = vectors_[column];
    }
    return batch;
  }

  template <class Visit>
  [[oxide::device]] void for_later_batches(Visit visit) const {
    const unsigned stride = kItems * Team::size();
#pragma nounroll
    for (unsigned first = first_column() + stride; first < matrix_.length; first += stride) visit(first, load(first));
  }

  Matrix matrix_;
  Slice<const Packed<Lanes>> vectors_;
  float padding_;
  Batch kept_{};
};

}  // namespace transformer
