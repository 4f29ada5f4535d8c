// What every generated kernel is compiled with: as an oxide kernel for the prover, and as a plain one for the executor.
#pragma once

#include <oxide/device.hpp>

using namespace oxide;
using namespace oxide::thread;
using enum AtomicOrdering;
namespace cg = cooperative_groups;

#ifdef UNCHECKED
#define KERNEL(...) __attribute__((global)) void
#else
#define KERNEL(...) [[oxide::kernel __VA_OPT__(, ) __VA_ARGS__]] void
#endif

#define PARAMETERS                                                                                                 \
  Slice<const int> in, Slice<int> out, Slice<int> aux, Slice<DeviceAtomicI32> bins, Slice<BlockAtomicI32> tallies, \
      int n, int m, unsigned u
