// The barrier of a whole cooperative launch.
#pragma once

#include <oxide/device/thread.hpp>

namespace oxide {
namespace primitive {

/// The driver gives each cooperative launch a zeroed counter, four bytes into the workspace that two environment
/// registers point at. The blocks' additions total 2^31, so its top bit flips when the last one arrives.
__attribute__((device)) inline void grid_sync() {
  using namespace thread;
  sync_threads();
  if (flat_thread_index() == 0) {
    const bool first_block = (blockIdx_x() | blockIdx_y() | blockIdx_z()) == 0;
    const std::uint32_t other_blocks = gridDim_x() * gridDim_y() * gridDim_z() - 1;
    asm volatile(
        "{ .reg .b32 high, low, before, now; .reg .b64 workspace; .reg .pred waiting;\n"
        "mov.b32 high, %%envreg1;\n"
        "mov.b32 low, %%envreg2;\n"
        "mov.b64 workspace, {low, high};\n"
        "atom.release.gpu.add.u32 before, [workspace + 4], %0;\n"
        "again: ld.acquire.gpu.b32 now, [workspace + 4];\n"
        "xor.b32 now, now, before;\n"
        "setp.ge.s32 waiting, now, 0;\n"
        "@waiting bra again; }"
        :
        : "r"(first_block ? 0x80000000 - other_blocks : 1)
        : "memory");
  }
  sync_threads();
}

}  // namespace primitive

namespace grid {

/// Waits for every thread of the launch, and orders their memory accesses. The kernel must be `oxide::cooperative`.
OXIDE_INLINE void sync() { primitive::grid_sync(); }

}  // namespace grid
}  // namespace oxide
