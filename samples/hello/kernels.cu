#include <oxide/device.hpp>
using namespace oxide;

/// Each thread says where it is, and counts itself.
[[oxide::kernel]]
void hello(Slice<DeviceAtomicU32> greeters) {
  gpu_printf("Hello from thread %u of block %u\n", thread::threadIdx_x(), thread::blockIdx_x());
  greeters[0].fetch_add(1, AtomicOrdering::Relaxed);
}
