// The kernels behind `transform`, `fill` and `reduce`. They are proved like any other, with the user's function inside.
#pragma once

#include <oxide/device/cooperative_groups.hpp>

namespace oxide::detail {

inline constexpr std::size_t kVectorBytes = 16;

/// How many elements of each type move together: a whole vector of the largest. Odd sizes move one at a time.
template <class... T>
consteval std::size_t common_lanes() {
  std::size_t largest = 1;
  ((largest = sizeof(T) > largest ? sizeof(T) : largest), ...);
  return (is_power_of_two(sizeof(T)) && ...) && largest < kVectorBytes ? kVectorBytes / largest : 1;
}

/// The slice in runs of `Lanes` elements. A run of one is the element itself.
template <std::size_t Lanes, class T>
OXIDE_INLINE auto runs(Slice<T> elements) {
  if constexpr (Lanes == 1) {
    return elements;
  } else {
    return elements.template as_vectors<Lanes>();
  }
}

template <std::size_t Lanes, class Run>
OXIDE_INLINE auto& lane(Run& run, std::size_t number) {
  if constexpr (Lanes == 1) {
    return run;
  } else {
    return run.lanes[number];
  }
}

/// One thread's share of a tile. It is loaded whole before it is used, so that the loads overlap.
template <class Run, std::size_t Count>
struct Share {
  Run runs[Count];
};

inline constexpr std::uint32_t kTransformThreads = 256;
template <std::size_t Lanes>
inline constexpr std::size_t kTransformRuns = Lanes == 1 ? 8 : 2;
template <std::size_t Lanes>
inline constexpr std::size_t kTransformTile = kTransformThreads * kTransformRuns<Lanes> * Lanes;

/// Gives `read` an input of `transform`. An empty input stands for the output itself, which may not be passed twice.
template <class In, class Out, class Read>
OXIDE_INLINE auto read_input(Slice<const In> input, Slice<Out> output, Read read) {
  if constexpr (__is_same(In, Out)) {
    if (input.is_empty()) return read(Slice<const In>(output));
  }
  return read(input);
}

/// Each block takes one tile. A last tile that is not whole goes element by element.
template <std::size_t Lanes, class Function, class Out, class... In>
[[oxide::kernel, oxide::block(kTransformThreads)]]
void transform_kernel(Function function, Slice<Out> output, Slice<const In>... inputs) {
  constexpr std::size_t kRuns = kTransformRuns<Lanes>;
  const std::size_t tile = thread::blockIdx_x();
  const std::size_t t = thread::threadIdx_x();

  if ((tile + 1) * kTransformTile<Lanes> > output.len()) {
    for (std::size_t i = tile * kTransformTile<Lanes> + t; i < output.len(); i += kTransformThreads) {
      output[i] = function(read_input(inputs, output, [i](auto input) { return input[i]; })...);
    }
    return;
  }

  const std::size_t first = tile * kTransformThreads * kRuns + t;
  [[maybe_unused]] const auto load = [first](auto input) {
    const auto source = runs<Lanes>(input);
    Share<typename decltype(source)::Value, kRuns> share;
#pragma unroll
    for (std::size_t run = 0; run < kRuns; ++run) share.runs[run] = source[first + run * kTransformThreads];
    return share;
  };
  const auto store = [&](const auto&... shares) {
    const auto destination = runs<Lanes>(output);
#pragma unroll
    for (std::size_t run = 0; run < kRuns; ++run) {
      typename decltype(destination)::Value result;
#pragma unroll
      for (std::size_t i = 0; i < Lanes; ++i) lane<Lanes>(result, i) = function(lane<Lanes>(shares.runs[run], i)...);
      destination[first + run * kTransformThreads] = result;
    }
  };
  store(read_input(inputs, output, load)...);
}

/// The reduction of some elements, or of none. So an operation needs no identity.
template <class T>
struct Partial {
  T value;
  bool present;
};

inline constexpr std::uint32_t kReduceThreads = 1024;
template <std::size_t Lanes>
inline constexpr std::size_t kReduceRuns = Lanes == 1 ? 8 : 4;
template <class In, std::size_t Lanes = common_lanes<In>()>
inline constexpr std::size_t kLargestReduceTile = kReduceThreads * kReduceRuns<Lanes> * Lanes;

/// Each block reduces `initial` and every `gridDim.x`th tile to its own element of `results`.
template <std::size_t Lanes, class Operation, class T, class In>
[[oxide::kernel, oxide::block(kReduceThreads)]]
void reduce_kernel(Operation operation, Partial<T> initial, Slice<const In> input, Slice<T> results) {
  constexpr std::size_t kRuns = kReduceRuns<Lanes>;
  constexpr std::size_t kTileRuns = kReduceThreads * kRuns;
  const auto combine = [&](Partial<T> a, Partial<T> b) {
    return a.present && b.present ? Partial<T>{static_cast<T>(operation(a.value, b.value)), true} : a.present ? a : b;
  };
  const std::size_t t = thread::threadIdx_x();
  const auto source = runs<Lanes>(input);
  Partial<T> partial{};

  for (std::size_t first = thread::blockIdx_x() * kTileRuns + t; first < source.len();
       first += thread::gridDim_x() * kTileRuns) {
    Share<typename decltype(source)::Value, kRuns> share;
#pragma unroll
    for (std::size_t run = 0; run < kRuns; ++run) {
      // Past the end it loads its first run again, and ignores it: no load then waits behind a branch.
      const std::size_t at = first + run * kReduceThreads;
      share.runs[run] = source[at < source.len() ? at : first];
    }
#pragma unroll
    for (std::size_t run = 0; run < kRuns; ++run) {
      auto value = static_cast<T>(lane<Lanes>(share.runs[run], 0));
#pragma unroll
      for (std::size_t i = 1; i < Lanes; ++i) value = operation(value, static_cast<T>(lane<Lanes>(share.runs[run], i)));
      partial = combine(partial, {value, first + run * kReduceThreads < source.len()});
    }
  }
  if (const std::size_t rest = source.len() * Lanes + t; thread::blockIdx_x() == 0 && rest < input.len()) {
    partial = combine(partial, {static_cast<T>(input[rest]), true});
  }

  static_assert(kReduceThreads == warp::kSize * warp::kSize, "one warp must take the totals of all");
  static SharedArray<Partial<T>, warp::kSize> totals;
  partial = cooperative_groups::reduce(cooperative_groups::this_warp(), partial, combine);
  if (t % warp::kSize == 0) totals[t / warp::kSize] = partial;
  thread::sync_threads();
  if (t >= warp::kSize) return;
  partial = cooperative_groups::reduce(cooperative_groups::this_warp(), totals[t], combine);
  if (t == 0) results[thread::blockIdx_x()] = combine(initial, partial).value;
}

}  // namespace oxide::detail
