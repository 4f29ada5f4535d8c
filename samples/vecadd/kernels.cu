#include <oxide/device.hpp>
using namespace oxide;

/// c = a + b, element by element.
[[oxide::kernel]]
void vecadd(Slice<const float> a, Slice<const float> b, DisjointSlice<float> c) {
  if (auto slot = c.get_mut_indexed()) *slot = a[slot.index()] + b[slot.index()];
}
