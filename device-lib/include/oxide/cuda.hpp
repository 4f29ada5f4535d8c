// The device library together with CUDA's own headers: `threadIdx`, `cuda::std`, CUB and the rest. Include it first.
#pragma once

#ifdef __CUDA__
#include <__clang_cuda_runtime_wrapper.h>
#endif

#include <oxide/device.hpp>
