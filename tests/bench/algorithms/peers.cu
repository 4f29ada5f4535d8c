#include <thrust/execution_policy.h>
#include <thrust/transform.h>

#include <cub/device/device_reduce.cuh>

#include "peers.hpp"

namespace {

struct Bias {
  __device__ float operator()(float x) const { return x + bias; }

  float bias;
};

struct Gelu {
  __device__ float operator()(float x) const {
    return 0.5f * x * (1 + tanhf(0.7978845608f * x * (1 + 0.044715f * x * x)));
  }
};

}  // namespace

void thrust_bias_gelu_residual(CUstream_st* stream, bool wait, float* out, const float* x, float bias,
                               const float* skip, std::size_t count) {
  const auto run = [&](auto policy) {
    thrust::transform(policy, x, x + count, out, Bias{bias});
    thrust::transform(policy, out, out + count, out, Gelu{});
    thrust::transform(policy, out, out + count, skip, out, cuda::std::plus<float>{});
  };
  wait ? run(thrust::cuda::par.on(stream)) : run(thrust::cuda::par_nosync.on(stream));
}

void cub_sum(CUstream_st* stream, void* scratch, std::size_t& scratch_bytes, float* result, const float* values,
             std::size_t count) {
  cub::DeviceReduce::Sum(scratch, scratch_bytes, values, result, static_cast<int>(count), stream);
}
