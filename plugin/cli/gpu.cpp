#include "cli/gpu.hpp"

#include <cuda.h>
#include <dlfcn.h>

#include <array>
#include <cstdlib>

namespace oxide::cli {

#define OXIDE_DRIVER_CALL(function) reinterpret_cast<decltype(&(function))>(dlsym(driver, #function))

GpuSurvey survey_gpus() {
  GpuSurvey survey;
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  if (!driver) return survey;
  OXIDE_DRIVER_CALL(cuDriverGetVersion)(&survey.driver_version);
  int count = 0;
  if (OXIDE_DRIVER_CALL(cuInit)(0) == CUDA_SUCCESS) OXIDE_DRIVER_CALL(cuDeviceGetCount)(&count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    CUdevice device = 0;
    std::array<char, 256> name{};
    int major = 0;
    int minor = 0;
    OXIDE_DRIVER_CALL(cuDeviceGet)(&device, ordinal);
    OXIDE_DRIVER_CALL(cuDeviceGetName)(name.data(), name.size() - 1, device);
    OXIDE_DRIVER_CALL(cuDeviceGetAttribute)(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    OXIDE_DRIVER_CALL(cuDeviceGetAttribute)(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
    survey.gpus.push_back({name.data(), "sm_" + std::to_string(major * 10 + minor) + (major >= 9 ? "a" : "")});
  }
  return survey;
}

void hide_gpus() { setenv("CUDA_VISIBLE_DEVICES", "", /*overwrite=*/1); }

}  // namespace oxide::cli
