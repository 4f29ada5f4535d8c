// The passes that the tests run. They stand apart so that the device compiler need not read Catch2.
#include "algorithms.hpp"

using namespace oxide;

void multiply_add(const Stream& stream, const DeviceView<float>& out, const DeviceView<const float>& a,
                  const DeviceView<const float>& b, const DeviceView<const signed char>& c) {
  transform(stream, out, [](float x, float y, signed char z) { return x * y + z; }, a, b, c);
}

void look_up(const Stream& stream, const DeviceView<int>& out, const DeviceView<const int>& table,
             const DeviceView<const int>& keys) {
  transform(stream, out, [entries = table.slice()](int key) { return entries[key]; }, keys);
}

void fill_points(const Stream& stream, const DeviceView<Point>& out, Point value) { fill(stream, out, value); }

void fill_bytes(const Stream& stream, const DeviceView<unsigned char>& out, unsigned char value) {
  fill(stream, out, value);
}

long sum(const Stream& stream, const DeviceView<const int>& values, long initial) {
  return reduce(stream, values, initial);
}

void leftmost(const Stream& stream, const DeviceView<Point>& result, const DeviceView<const Point>& points,
              Point initial) {
  reduce_into(stream, result, points, initial, [](Point a, Point b) { return a.x < b.x ? a : b; });
}
