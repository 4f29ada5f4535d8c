// A transformer's element-wise steps, for `float` or `bf16`. Each is one pass, and may work in place.
#pragma once

#include <oxide/host.hpp>

namespace transformer {

/// The tanh approximation, as in GPT-2. For `bf16`, the hardware's own tanh is exact enough.
template <class T>
[[oxide::device]] float gelu_of(float x) {
  const float inner = 0.7978845608f * x * (1 + 0.044715f * x * x);
  return 0.5f * x * (1 + (sizeof(T) == 2 ? oxide::math::fast_tanh(inner) : oxide::math::tanh(inner)));
}

template <class T>
void gelu(const oxide::Stream& stream, const oxide::DeviceView<T>& out, const oxide::DeviceView<const T>& x) {
  oxide::transform(stream, out, [](float value) { return static_cast<T>(gelu_of<T>(value)); }, x);
}

template <class T>
void residual(const oxide::Stream& stream, const oxide::DeviceView<T>& out, const oxide::DeviceView<const T>& x,
              const oxide::DeviceView<const T>& skip) {
  oxide::transform(stream, out, [](float a, float b) { return static_cast<T>(a + b); }, x, skip);
}

/// `silu(gate) * up`
template <class T>
void swiglu(const oxide::Stream& stream, const oxide::DeviceView<T>& out, const oxide::DeviceView<const T>& gate,
            const oxide::DeviceView<const T>& up) {
  using namespace oxide::math;
  oxide::transform(
      stream, out, [](float g, float u) { return static_cast<T>(fast_divide(g, 1 + fast_exp(-g)) * u); }, gate, up);
}

}  // namespace transformer
