// `oxide build` puts this before the host side of a CUDA source, whose device side is the module OXIDE_SOURCE_MODULE.
// Clang emits calls that register each kernel with the CUDA runtime. Here they bind to functions local to the file,
// which register it with the host library, so that the program needs no CUDA runtime and can run on the CPU.
// With OXIDE_CUDA_RUNTIME the file also has plain kernels, such as Thrust's, and registers with both.
#pragma once

#include <oxide/host/module_image.hpp>

namespace oxide::detail {

void register_stub(const void* stub, const ModuleImage& image, const char* symbol);
[[noreturn]] void refuse_unchecked_launch();
void register_with_cuda_runtime(void** image, const void* stub, const char* symbol);

}  // namespace oxide::detail

#ifdef OXIDE_SOURCE_MODULE

extern "C" const oxide::ModuleImage OXIDE_SOURCE_MODULE;

namespace oxide::detail::source_registration {

#define OXIDE_STAND_IN(symbol, result, name, parameters) \
  static result name parameters __asm__(#symbol);        \
  [[gnu::used]] static result name parameters

OXIDE_STAND_IN(__cudaRegisterFunction, int, register_function,
               ([[maybe_unused]] void** image, const void* stub, const char* symbol, void*, int, void*, void*, void*,
                void*, void*)) {
  register_stub(stub, OXIDE_SOURCE_MODULE, symbol);
#ifdef OXIDE_CUDA_RUNTIME
  register_with_cuda_runtime(image, stub, symbol);
#endif
  return 0;
}

#ifndef OXIDE_CUDA_RUNTIME
OXIDE_STAND_IN(__cudaRegisterFatBinary, void*, register_image, (void*)) { return nullptr; }
OXIDE_STAND_IN(__cudaRegisterFatBinaryEnd, void, end_image, (void*)) {}
OXIDE_STAND_IN(__cudaUnregisterFatBinary, void, unregister_image, (void*)) {}
OXIDE_STAND_IN(__cudaRegisterVar, void, register_variable, (void*, void*, void*, void*, int, unsigned long, int, int)) {
}

// Only the body of a stub calls these, and only <<<>>> runs that.
OXIDE_STAND_IN(__cudaPopCallConfiguration, int, pop_configuration, (void*, void*, void*, void*)) {
  refuse_unchecked_launch();
}
OXIDE_STAND_IN(cudaLaunchKernel, int, launch_kernel, ()) { refuse_unchecked_launch(); }
#endif

#undef OXIDE_STAND_IN

}  // namespace oxide::detail::source_registration

#endif
