// Each kernel here is written once, over vectors of `Lanes` elements. It runs with 16-byte vectors where the sizes and
// addresses allow, and otherwise with single elements.
#pragma once

#include <cstdint>
#include <oxide/host.hpp>
#include <type_traits>

namespace transformer {

using oxide::bf16;
using oxide::Slice;
using oxide::Stream;
using Input = const oxide::DeviceView<const bf16>&;
using Output = const oxide::DeviceView<bf16>&;

template <unsigned Lanes>
using Packed = oxide::CuSimd<bf16, Lanes>;
template <unsigned Lanes>
using Floats = oxide::CuSimd<float, Lanes>;

/// Calls `launch(lanes)` with a constant. `length` is that of the rows which the vectors must divide.
template <class Launch, class... Views>
void with_lanes(std::size_t length, const Launch& launch, const Views&... views) {
  if (length % 8 == 0 && ((reinterpret_cast<std::uintptr_t>(views.data()) % 16 == 0) && ...)) {
    launch(std::integral_constant<unsigned, 8>{});
  } else {
    launch(std::integral_constant<unsigned, 1>{});
  }
}

}  // namespace transformer
