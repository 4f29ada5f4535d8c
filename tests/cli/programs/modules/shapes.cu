#include <oxide/device.hpp>

#include "shapes.hpp"
using namespace oxide;

#ifndef OFFSET
#define OFFSET 0
#endif

namespace geometry {

[[oxide::kernel]]
void measure(Measure what, Rectangle shape, DisjointSlice<int> out) {
  const int value = what == Measure::Area ? shape.width * shape.height : 2 * (shape.width + shape.height);
  if (auto slot = out.get_mut_indexed()) *slot = value + OFFSET * static_cast<int>(slot.index());
}

}  // namespace geometry

template <class T>
[[oxide::kernel]] void scale(T factor, DisjointSlice<T> values) {
  if (auto slot = values.get_mut_indexed()) *slot *= factor;
}

[[oxide::kernel]] constexpr auto scale_i32 = scale<int>;

namespace left {
[[oxide::kernel]]
void mark(DisjointSlice<int> out) {
  if (auto slot = out.get_mut_indexed()) *slot = 1;
}
}  // namespace left

namespace right {
[[oxide::kernel]]
void mark(DisjointSlice<int> out) {
  if (auto slot = out.get_mut_indexed()) *slot = 2;
}
}  // namespace right
