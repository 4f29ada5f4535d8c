// Shared by the kernels and their tests.
#pragma once

struct Affine {
  char padding;
  unsigned long long scale;
  unsigned shift;
};
