// launch: --block=16,16 --grid=64,64
// expect: race
// The cell index multiplies x, not y, by the width, so two cells share a slot whenever the map is taller than it is
// wide.
struct MapShape {
  int width, height;
  __device__ bool holds(int x, int y) const { return x >= 0 && x < width && y >= 0 && y < height; }
  __device__ int cell(int x, int y) const { return x * width + y; }  // <- here
};

__global__ void dilate_map(const float* in, float* out, MapShape map, int radius) {
  __builtin_assume(map.width > 0 && map.width <= 1024 && map.height > 0 && map.height <= 1024);
  __builtin_assume(radius >= 0 && radius <= 8);
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (!map.holds(x, y)) return;
  float top = in[map.cell(x, y)];
  for (int dy = -radius; dy <= radius; ++dy)
    for (int dx = -radius; dx <= radius; ++dx)
      if (map.holds(x + dx, y + dy)) top = fmaxf(top, in[map.cell(x + dx, y + dy)]);
  out[map.cell(x, y)] = top;  // <- here
}
