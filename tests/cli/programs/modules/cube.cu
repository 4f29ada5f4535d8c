// Plain CUDA.
extern "C" __device__ int cube(int x) { return x * x * x; }
