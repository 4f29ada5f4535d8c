// What Clang looks up to emit a kernel's host stub and to parse `<<<>>>`, for files without the CUDA headers.
// They are overloads of CUDA's own declarations, so those may still be included afterwards.
#pragma once

#include <cstddef>

#ifndef __CLANG_CUDA_RUNTIME_WRAPPER_H__
namespace oxide::detail {

struct StubExtents {
  unsigned x, y = 1, z = 1;
  constexpr StubExtents(unsigned extent) : x(extent) {}
};

}  // namespace oxide::detail

int cudaLaunchKernel(const void* kernel, oxide::detail::StubExtents grid, oxide::detail::StubExtents block,
                     void** arguments, std::size_t shared_bytes, void* stream) asm("cudaLaunchKernel");
unsigned __cudaPushCallConfiguration(oxide::detail::StubExtents grid, oxide::detail::StubExtents block,
                                     std::size_t shared_bytes = 0,
                                     void* stream = nullptr) asm("__cudaPushCallConfiguration");
#endif
