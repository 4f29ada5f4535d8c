#include "backend/gpu/driver.hpp"

#include <dlfcn.h>

#include <oxide/host/error.hpp>

namespace oxide::detail {
namespace {

/// Machine code from CUDA 13's assembler loads on no earlier driver.
constexpr int kOldestDriver = 13'000;

template <class Pointer>
void resolve(void* library, const char* symbol, Pointer& function) {
  function = reinterpret_cast<Pointer>(dlsym(library, symbol));
  if (function == nullptr) throw DeviceError(std::string("the NVIDIA driver lacks ") + symbol + ": update it");
}

void check_version(void* library) {
  decltype(&cuDriverGetVersion) get_version = nullptr;
  resolve(library, "cuDriverGetVersion", get_version);
  int version = 0;
  if (get_version(&version) != CUDA_SUCCESS) throw DeviceError("no NVIDIA driver: libcuda.so.1 is only a stub");
  if (version < kOldestDriver) {
    throw DeviceError("the NVIDIA driver is for CUDA " + std::to_string(version / 1000) + "." +
                      std::to_string(version % 1000 / 10) + ": install one for CUDA 13 (release 580 or later)");
  }
}

Driver open_driver() {
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  if (library == nullptr) throw DeviceError(std::string("no NVIDIA driver: ") + dlerror());
  check_version(library);

  Driver driver;
#define OXIDE_QUOTE(name) #name
#define OXIDE_RESOLVE(name) resolve(library, OXIDE_QUOTE(name), driver.name);
  OXIDE_DRIVER_FUNCTIONS(OXIDE_RESOLVE)

  const CUresult result = driver.cuInit(0);
  if (result == CUDA_ERROR_NO_DEVICE) throw DeviceError("no GPU: the NVIDIA driver sees none");
  if (result != CUDA_SUCCESS) throw DeviceError("cannot start the NVIDIA driver: " + driver.describe(result));
  return driver;
}

}  // namespace

std::string Driver::describe(CUresult result) const {
  const char* name = nullptr;
  const char* text = nullptr;
  if (cuGetErrorName(result, &name) != CUDA_SUCCESS || cuGetErrorString(result, &text) != CUDA_SUCCESS) {
    return "error " + std::to_string(result);
  }
  return std::string(text) + " (" + name + ")";
}

const Driver& load_driver() {
  static const Driver driver = open_driver();
  return driver;
}

}  // namespace oxide::detail
