#include <oxide/device.hpp>
using namespace oxide;

constexpr int kTile = 16;

/// c = a * transpose(b), where a is m x k and b is n x k.
[[oxide::kernel, oxide::block(kTile, kTile)]]
void gemm(Slice<const float> a, Slice<const float> b, Slice<float> c, int m, int n, int k) {
  static SharedArray<float, kTile> a_tile[kTile];
  static SharedArray<float, kTile + 1> b_tile[kTile];  // The padding puts a column in different banks.
  const int x = thread::threadIdx_x();
  const int y = thread::threadIdx_y();
  const int row = thread::blockIdx_y() * kTile + y;
  const int first_column = thread::blockIdx_x() * kTile;

  float sum = 0;
  for (int step = 0; step < k; step += kTile) {
    a_tile[y][x] = row < m && step + x < k ? a[row * k + step + x] : 0;
    b_tile[y][x] = first_column + y < n && step + x < k ? b[(first_column + y) * k + step + x] : 0;
    thread::sync_threads();
    for (int i = 0; i < kTile; ++i) sum += a_tile[y][i] * b_tile[x][i];
    thread::sync_threads();
  }
  if (row < m && first_column + x < n) c[row * n + first_column + x] = sum;
}
