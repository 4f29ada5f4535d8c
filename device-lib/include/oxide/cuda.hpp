// The device library together with CUDA's own headers: `threadIdx`, `cuda::std`, CUB and the rest. Include it first.
#pragma once

#ifdef __CUDA__
#include <__clang_cuda_runtime_wrapper.h>
// Clang has them, but cooperative groups look for nvcc.
#define _CG_CLUSTER_INTRINSICS_AVAILABLE
#endif

#include <oxide/device.hpp>
