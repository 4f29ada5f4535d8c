#pragma once

#include <oxide/host.hpp>

/// Its size is no power of two.
struct Point {
  int x;
  int y;
  int z;

  friend bool operator==(const Point&, const Point&) = default;
};

void multiply_add(const oxide::Stream& stream, const oxide::DeviceView<float>& out,
                  const oxide::DeviceView<const float>& a, const oxide::DeviceView<const float>& b,
                  const oxide::DeviceView<const signed char>& c);
void look_up(const oxide::Stream& stream, const oxide::DeviceView<int>& out, const oxide::DeviceView<const int>& table,
             const oxide::DeviceView<const int>& keys);
void fill_points(const oxide::Stream& stream, const oxide::DeviceView<Point>& out, Point value);
void fill_bytes(const oxide::Stream& stream, const oxide::DeviceView<unsigned char>& out, unsigned char value);
long sum(const oxide::Stream& stream, const oxide::DeviceView<const int>& values, long initial);
void leftmost(const oxide::Stream& stream, const oxide::DeviceView<Point>& result,
              const oxide::DeviceView<const Point>& points, Point initial);
