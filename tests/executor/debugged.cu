#include <oxide/device.hpp>
#include <oxide/host.hpp>

using namespace oxide;

[[oxide::kernel, oxide::block(8)]] void reverse(Slice<int> values, int scale) {
  static SharedArray<int, 8> tile;
  const unsigned t = thread::threadIdx_x();
  const int scaled = scale * static_cast<int>(t);
  tile[t] = scaled;
  thread::sync_threads();
  values[thread::index_1d()] = tile[7 - t];  // break
}

int main() {
  const Stream stream = Context::cpu().default_stream();
  auto values = DeviceBuffer<int>::zeroed(stream, 16);
  launch<reverse>(stream, {.grid_dim = 2, .block_dim = 8}, values, 3);
  stream.sync();
}
