#pragma once

namespace geometry {

enum class Measure : unsigned char { Area, Perimeter };

struct Rectangle {
  char tag;
  int width;
  short height;
};

}  // namespace geometry
