// Launches the kernels of the CUDA source that includes it, with no generated header.
#pragma once

#include <cstdint>
#include <oxide/host/module.hpp>
#include <type_traits>
#include <utility>

namespace oxide {
namespace detail {

// A kernel's address on the host is that of a stub, which Clang registers at start-up.
void launch_stub(const void* stub, const Stream& stream, const LaunchConfig& config, Arguments arguments);
DeviceOperation stub_operation(const void* stub, const Context& context, const LaunchConfig& config,
                               Arguments arguments);
std::uint32_t stub_max_blocks(const void* stub, const Context& context, const LaunchConfig& config);

template <class Parameter, class Value>
auto to_argument(Value&& value) {
  using Wanted = std::conditional_t<std::is_convertible_v<Value, Parameter>, Parameter, ArgumentFor<Parameter>>;
  static_assert(
      std::is_convertible_v<Value, Wanted>,
      "an argument does not fit its parameter: check the element type, and that a written buffer is not const");
  return static_cast<Wanted>(std::forward<Value>(value));
}

template <class... Parameters, class Use, class... Values>
auto with_arguments(void (*kernel)(Parameters...), const Use& use, Values&&... values) {
  static_assert(sizeof...(Parameters) == sizeof...(Values), "pass one argument for each of the kernel's parameters");
  return use(reinterpret_cast<const void*>(kernel),
             Arguments{Argument(to_argument<Parameters>(std::forward<Values>(values)))...});
}

}  // namespace detail

/// Checks the kernel's contract as a generated launcher does, over the slices that a lambda captured too.
template <auto Kernel, class... Values>
void launch(const Stream& stream, const LaunchConfig& config, Values&&... values) {
  detail::with_arguments(
      Kernel,
      [&](const void* stub, detail::Arguments arguments) { detail::launch_stub(stub, stream, config, arguments); },
      std::forward<Values>(values)...);
}

template <auto Kernel, class... Values>
[[nodiscard]] DeviceOperation launch_async(const Context& context, const LaunchConfig& config, Values&&... values) {
  return detail::with_arguments(
      Kernel,
      [&](const void* stub, detail::Arguments arguments) {
        return detail::stub_operation(stub, context, config, arguments);
      },
      std::forward<Values>(values)...);
}

/// The most blocks that run at once, and so the largest cooperative grid. It ignores the config's grid.
template <auto Kernel>
std::uint32_t max_blocks(const Context& context, const LaunchConfig& config = {}) {
  return detail::stub_max_blocks(reinterpret_cast<const void*>(Kernel), context, config);
}

}  // namespace oxide
