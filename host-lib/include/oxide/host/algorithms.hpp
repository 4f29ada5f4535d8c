// Element-wise passes and reductions over buffers and views, for CUDA sources.
#pragma once

#include <cstdint>
#include <oxide/device/algorithm_kernels.hpp>
#include <oxide/host/device_memory.hpp>
#include <oxide/host/error.hpp>
#include <oxide/host/launch.hpp>
#include <string>

namespace oxide {
namespace detail {

/// Calls `launch(lanes)` with a constant: whole vectors if all the buffers are aligned for them, and otherwise 1.
template <class Launch, class... T>
void with_lanes(const Launch& launch, const T*... addresses) {
  constexpr std::size_t kLanes = common_lanes<T...>();
  if (((reinterpret_cast<std::uintptr_t>(addresses) % (kLanes * sizeof(T)) == 0) && ...)) {
    launch(std::integral_constant<std::size_t, kLanes>{});
  } else {
    launch(std::integral_constant<std::size_t, 1>{});
  }
}

constexpr std::size_t tile_count(std::size_t elements, std::size_t tile) { return (elements + tile - 1) / tile; }

/// The input as `transform_kernel` takes it: empty if it is the output.
template <class In, class Out>
Slice<const In> transform_input(const Elements<In>& input, const Elements<Out>& output) {
  if (input.len() != output.len()) {
    throw LaunchError("transform: an input has " + std::to_string(input.len()) + " elements, but the output has " +
                      std::to_string(output.len()));
  }
  if constexpr (std::is_same_v<const In, const Out>) {
    if (input.data() == output.data()) return {};
  }
  return input.slice();
}

template <class T, class In, class Operation>
void launch_reduce(const Stream& stream, std::size_t blocks, const Operation& operation, const Partial<T>& initial,
                   const Elements<In>& input, SliceArg<T> results) {
  with_lanes(
      [&](auto lanes) {
        launch<reduce_kernel<lanes(), Operation, T, std::remove_const_t<In>>>(
            stream, {.grid_dim = blocks, .block_dim = kReduceThreads}, operation, initial, input, results);
      },
      input.data());
}

}  // namespace detail

/// `output[i] = function(inputs[i]...)`, in one pass. An input may be the output itself, but may not overlap it
/// otherwise.
template <class Output, class Function, class... In>
void transform(const Stream& stream, Output&& output, const Function& function, const detail::Elements<In>&... inputs) {
  using Out = typename std::remove_cvref_t<Output>::value_type;
  detail::with_lanes(
      [&](auto lanes) {
        const LaunchConfig config{.grid_dim = detail::tile_count(output.len(), detail::kTransformTile<lanes()>),
                                  .block_dim = detail::kTransformThreads};
        launch<detail::transform_kernel<lanes(), Function, Out, std::remove_const_t<In>...>>(
            stream, config, function, output, detail::transform_input(inputs, output)...);
      },
      output.data(), inputs.data()...);
}

template <class Output>
void fill(const Stream& stream, Output&& output, const typename std::remove_cvref_t<Output>::value_type& value) {
  transform(stream, output, [value] { return value; });
}

/// Puts in `result[0]` the reduction of `initial` and all the elements, each converted to the type of `result`.
/// The operation must be associative and commutative. It does not wait for the stream.
template <class Result, class In, class Operation = cooperative_groups::Sum>
void reduce_into(const Stream& stream, Result&& result, const detail::Elements<In>& input,
                 const typename std::remove_cvref_t<Result>::value_type& initial = {},
                 const Operation& operation = {}) {
  using T = typename std::remove_cvref_t<Result>::value_type;
  // Up to here, one block is done sooner than a second kernel could start.
  constexpr std::size_t kOneBlockBytes = std::size_t{384} << 10;
  constexpr std::size_t kBlocksPerMultiprocessor = 2;
  if (result.len() != 1) {
    throw LaunchError("reduce_into: the result has " + std::to_string(result.len()) + " elements, but must have 1");
  }

  const detail::Partial<T> start{initial, true};
  if (input.len() * sizeof(In) <= kOneBlockBytes)
    return detail::launch_reduce<T>(stream, 1, operation, start, input, result);

  // No block may be left without elements.
  const std::size_t tiles = input.len() / detail::kLargestReduceTile<In>;
  const std::size_t resident = kBlocksPerMultiprocessor * stream.context().multiprocessor_count();
  const std::size_t blocks = tiles == 0 ? 1 : tiles < resident ? tiles : resident;
  auto partials = DeviceBuffer<T>::uninitialized(stream, blocks);
  detail::launch_reduce<T>(stream, blocks, operation, {}, input, partials);
  detail::launch_reduce<T>(stream, 1, operation, start, partials, result);
}

/// As `reduce_into`, in the type of `initial`. It waits for the stream.
template <class In, class T = std::remove_const_t<In>, class Operation = cooperative_groups::Sum>
T reduce(const Stream& stream, const detail::Elements<In>& input, const T& initial = {},
         const Operation& operation = {}) {
  auto result = DeviceBuffer<T>::uninitialized(stream, 1);
  reduce_into(stream, result, input, initial, operation);
  return result.to_host(stream).front();
}

}  // namespace oxide
