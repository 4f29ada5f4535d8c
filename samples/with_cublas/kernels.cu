#include <oxide/device.hpp>
using namespace oxide;

/// Replaces each negative value with zero.
[[oxide::kernel]]
void relu(DisjointSlice<float> values) {
  if (auto slot = values.get_mut_indexed(); slot && *slot < 0) *slot = 0;
}
