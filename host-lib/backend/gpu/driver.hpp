// The CUDA driver, loaded on first use so that programs start on machines without it.
#pragma once

#include <cuda.h>

#include <string>

// cuda.h turns some of these names into versioned ones, such as cuStreamDestroy_v2.
// Members, symbols and callers all follow it.
#define OXIDE_DRIVER_FUNCTIONS(F)                \
  F(cuCtxGetCurrent)                             \
  F(cuCtxSetCurrent)                             \
  F(cuDeviceCanAccessPeer)                       \
  F(cuDeviceGet)                                 \
  F(cuDeviceGetAttribute)                        \
  F(cuDeviceGetCount)                            \
  F(cuDeviceGetName)                             \
  F(cuDevicePrimaryCtxRelease)                   \
  F(cuDevicePrimaryCtxRetain)                    \
  F(cuEventCreate)                               \
  F(cuEventDestroy)                              \
  F(cuEventElapsedTime)                          \
  F(cuEventQuery)                                \
  F(cuEventRecord)                               \
  F(cuEventSynchronize)                          \
  F(cuFuncGetAttribute)                          \
  F(cuFuncGetModule)                             \
  F(cuFuncGetName)                               \
  F(cuFuncSetAttribute)                          \
  F(cuGetErrorName)                              \
  F(cuGetErrorString)                            \
  F(cuGraphAddKernelNode)                        \
  F(cuGraphAddMemcpyNode)                        \
  F(cuGraphAddMemsetNode)                        \
  F(cuGraphCreate)                               \
  F(cuGraphDestroy)                              \
  F(cuGraphExecDestroy)                          \
  F(cuGraphInstantiateWithFlags)                 \
  F(cuGraphKernelNodeSetAttribute)               \
  F(cuGraphLaunch)                               \
  F(cuInit)                                      \
  F(cuLaunchKernelEx)                            \
  F(cuMemAllocFromPoolAsync)                     \
  F(cuMemAllocManaged)                           \
  F(cuMemFree)                                   \
  F(cuMemFreeAsync)                              \
  F(cuMemFreeHost)                               \
  F(cuMemHostAlloc)                              \
  F(cuMemPoolCreate)                             \
  F(cuMemPoolDestroy)                            \
  F(cuMemPoolGetAttribute)                       \
  F(cuMemPoolSetAccess)                          \
  F(cuMemPoolSetAttribute)                       \
  F(cuMemPoolTrimTo)                             \
  F(cuMemcpyAsync)                               \
  F(cuMemsetD8Async)                             \
  F(cuModuleGetFunction)                         \
  F(cuModuleGetGlobal)                           \
  F(cuModuleLoadDataEx)                          \
  F(cuModuleUnload)                              \
  F(cuOccupancyMaxActiveBlocksPerMultiprocessor) \
  F(cuOccupancyMaxActiveClusters)                \
  F(cuStreamCreate)                              \
  F(cuStreamDestroy)                             \
  F(cuStreamGetCtx)                              \
  F(cuStreamIsCapturing)                         \
  F(cuStreamSynchronize)                         \
  F(cuStreamWaitEvent)                           \
  F(cuTensorMapEncodeTiled)

namespace oxide::detail {

struct Driver {
#define OXIDE_DECLARE(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses): a declaration.
  OXIDE_DRIVER_FUNCTIONS(OXIDE_DECLARE)
#undef OXIDE_DECLARE

  /// The error's text and name.
  std::string describe(CUresult result) const;
};

/// Initialised. Throws DeviceError if it is missing or too old, or sees no GPU.
const Driver& load_driver();

inline CUdeviceptr device_pointer(const void* address) { return reinterpret_cast<CUdeviceptr>(address); }

}  // namespace oxide::detail
