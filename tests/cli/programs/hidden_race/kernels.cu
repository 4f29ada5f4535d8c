#include <oxide/device.hpp>
using namespace oxide;

[[oxide::kernel]]
void last_wins(Slice<unsigned> out, unsigned step) {
  const unsigned mine = step * thread::threadIdx_x();
  [[oxide::unsafe("wrongly trusted")]] out[0] = mine;
}
