// Times work on a GPU with CUDA events. Link CUDA::cudart_static.
#pragma once

#include <cuda_runtime_api.h>

#include "report.hpp"

namespace oxide::bench {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

/// Reports a skip when there is none.
inline bool has_gpu() {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess && count > 0) return true;
  skip("no GPU");
  return false;
}

/// The time of one `enqueue()`, which puts work on `stream`: the median over batches of about 5 ms.
template <class Enqueue>
double gpu_seconds(cudaStream_t stream, Enqueue&& enqueue, int batches = 7) {
  constexpr double kBatchSeconds = 5e-3;
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  const auto time_batch = [&](int size) {
    check(cudaEventRecord(start, stream));
    for (int call = 0; call < size; ++call) enqueue();
    check(cudaEventRecord(stop, stream));
    check(cudaEventSynchronize(stop));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start, stop));
    return milliseconds * 1e-3 / size;
  };

  time_batch(1);
  const int size = std::clamp(static_cast<int>(kBatchSeconds / time_batch(2)), 1, 500);
  std::vector<double> samples(batches);
  for (double& sample : samples) sample = time_batch(size);
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(stop));
  return median(samples);
}

}  // namespace oxide::bench
