#include <oxide/device.hpp>
using namespace oxide;

extern "C" [[oxide::device, oxide::pure]] int cube(int x);

Constant<int[2]> weights;

[[oxide::kernel]]
void weigh(DisjointSlice<int> values) {
  if (auto slot = values.get_mut_indexed()) *slot *= weights[slot.index()];
}

[[oxide::kernel]]
void cube_each(DisjointSlice<int> values) {
  if (auto slot = values.get_mut_indexed()) *slot = cube(*slot);
}
