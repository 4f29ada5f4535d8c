// LOOP(name) { ... } defines a kernel of the emulator's signature, which stores what the body returns in each thread.
#pragma once

#include <oxide/device.hpp>
using namespace oxide;

#define LOOP(name)                                                                                 \
  [[oxide::device]] static unsigned name##_sum(Slice<const int> in, int t, int n, int m);          \
  [[oxide::kernel]] void name(Slice<const int> in, Slice<unsigned> out, int n, int m) {            \
    const unsigned sum = name##_sum(in, thread::threadIdx_x(), n, m);                              \
    out[thread::index_1d()] = sum;                                                                 \
  }                                                                                                \
  [[oxide::device]] static unsigned name##_sum(Slice<const int> in, [[maybe_unused]] int t, int n, \
                                               [[maybe_unused]] int m)
