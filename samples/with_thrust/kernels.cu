#include <oxide/device.hpp>
using namespace oxide;

/// Squares each value in place.
[[oxide::kernel]]
void square(DisjointSlice<long> values) {
  if (auto slot = values.get_mut_indexed()) *slot *= *slot;
}
