// Plain CUDA, which an oxide kernel calls.
extern "C" __device__ int cube(int x) { return x * x * x; }
