// Guards and checks that are linear in the thread's index, in each signedness and direction.
#include <oxide/device.hpp>

using namespace oxide;

extern "C" __attribute__((global)) void guarded(Slice<int> out, int start, int limit) {
  const unsigned t = thread::threadIdx_y() * thread::blockDim_x() + thread::threadIdx_x();
  const unsigned rising = start + 3 * t, falling = start - t;
  int bits = 16;
  if (static_cast<int>(rising) < limit) bits |= 1;
  if (rising >= static_cast<unsigned>(limit)) bits |= 2;
  if (static_cast<long>(static_cast<int>(falling)) > limit) bits |= 4;
  if (static_cast<unsigned long>(falling) + 5 <= rising) bits |= 8;
  out[t] = bits;
}
