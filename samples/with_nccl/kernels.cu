#include <oxide/device.hpp>
using namespace oxide;

/// This rank's share: each element's index, times `weight`.
[[oxide::kernel]]
void contribute(DisjointSlice<float> values, float weight) {
  if (auto slot = values.get_mut_indexed()) *slot = weight * static_cast<float>(slot.index());
}

/// Turns sums over the ranks into means.
[[oxide::kernel]]
void divide(DisjointSlice<float> values, float ranks) {
  if (auto slot = values.get_mut_indexed()) *slot /= ranks;
}
