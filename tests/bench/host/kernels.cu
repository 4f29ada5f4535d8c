#include <oxide/device.hpp>
using namespace oxide;

/// Small, with three slices and a clause for the launcher to check.
[[oxide::kernel]]
void accumulate(Slice<const int> a, Slice<const int> b, DisjointSlice<int> total) {
  expects(a.len() == total.len() && b.len() == total.len());
  if (auto slot = total.get_mut_indexed()) *slot += a[slot.index()] * b[slot.index()];
}
