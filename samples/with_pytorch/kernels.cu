#include <oxide/device.hpp>
using namespace oxide;

/// y = a * x + y, element by element.
[[oxide::kernel]]
void axpy(float a, Slice<const float> x, DisjointSlice<float> y) {
  expects(x.len() == y.len());
  if (auto slot = y.get_mut_indexed()) *slot += a * x[slot.index()];
}
