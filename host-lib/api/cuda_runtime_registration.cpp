// A file to itself, so that only the programs that call this need the CUDA runtime.
#include <oxide/host/source_registration.hpp>

extern "C" void __cudaRegisterFunction(void** image, const void* stub, const char* device_function, const char* symbol,
                                       int thread_limit, void*, void*, void*, void*, void*);

namespace oxide::detail {

void register_with_cuda_runtime(void** image, const void* stub, const char* symbol) {
  __cudaRegisterFunction(image, stub, symbol, symbol, -1, nullptr, nullptr, nullptr, nullptr, nullptr);
}

}  // namespace oxide::detail
