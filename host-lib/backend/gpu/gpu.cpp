#include "backend/gpu/gpu.hpp"

#include <algorithm>
#include <array>
#include <oxide/host/error.hpp>

namespace oxide::detail {
namespace {

/// Whether the error comes from a kernel, and leaves the context unusable.
bool is_kernel_failure(CUresult result) {
  constexpr std::array kFailures{
      CUDA_ERROR_ILLEGAL_ADDRESS,       CUDA_ERROR_LAUNCH_TIMEOUT,      CUDA_ERROR_ASSERT,
      CUDA_ERROR_HARDWARE_STACK_ERROR,  CUDA_ERROR_ILLEGAL_INSTRUCTION, CUDA_ERROR_INVALID_PC,
      CUDA_ERROR_INVALID_ADDRESS_SPACE, CUDA_ERROR_MISALIGNED_ADDRESS,  CUDA_ERROR_LAUNCH_FAILED,
      CUDA_ERROR_TENSOR_MEMORY_LEAK};
  return std::ranges::find(kFailures, result) != kFailures.end();
}

std::string describe_cause(const volatile manifest::FaultRecord& record) {
  if (record.kind == manifest::FaultRecord::Assertion) return "assertion failed";
  if (record.kind == manifest::FaultRecord::Trap) return "trap";
  return "index " + std::to_string(record.index) + " is out of bounds for length " + std::to_string(record.length);
}

}  // namespace

Gpu::Gpu(int ordinal) : driver_(load_driver()) {
  const int count = count_gpus();
  if (ordinal < 0 || ordinal >= count) {
    throw DeviceError("no GPU " + std::to_string(ordinal) + ": this machine has " + std::to_string(count));
  }
  check(driver_.cuDeviceGet(&device_, ordinal), "open the GPU");
  std::array<char, 256> name{};
  check(driver_.cuDeviceGetName(name.data(), name.size() - 1, device_), "read the GPU's name");
  info_.name = name.data();
  info_.ordinal = ordinal;
  info_.architecture = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
                       attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  info_.multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  check(driver_.cuDevicePrimaryCtxRetain(&info_.native_handle, device_), "make a context on the GPU");

  // A pool of our own, so that keeping freed memory changes nothing for other libraries.
  CUmemPoolProps properties{};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = ordinal};
  cuuint64_t keep = UINT64_MAX;
  CUresult result = enter()->cuMemPoolCreate(&pool_, &properties);
  if (result == CUDA_SUCCESS) result = driver_.cuMemPoolSetAttribute(pool_, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keep);
  if (result != CUDA_SUCCESS) {
    driver_.cuDevicePrimaryCtxRelease(device_);
    fail(result, "make a memory pool");
  }
}

Gpu::~Gpu() {
  {
    const Scope driver = enter();
    for (CUevent event : idle_events_) driver->cuEventDestroy(event);
    driver->cuMemPoolDestroy(pool_);
  }
  driver_.cuDevicePrimaryCtxRelease(device_);
}

Gpu::Scope::Scope(const Gpu& gpu) noexcept : driver_(gpu.driver_) {
  driver_.cuCtxGetCurrent(&previous_);
  if (previous_ == gpu.info_.native_handle) return;
  driver_.cuCtxSetCurrent(gpu.info_.native_handle);
  // To the CUDA runtime, a thread with no context is on GPU 0 already.
  restores_ = previous_ != nullptr || gpu.info_.ordinal != 0;
}

Gpu::Scope::~Scope() {
  if (restores_) driver_.cuCtxSetCurrent(previous_);
}

void Gpu::fail(CUresult result, const std::string& action) const {
  if (!is_kernel_failure(result)) throw DeviceError("cannot " + action + ": " + driver_.describe(result));
  const std::scoped_lock lock(mutex_);
  if (failure_.empty()) failure_ = describe_trap();
  if (failure_.empty()) {
    const manifest::Kernel* last = last_launched_.load(std::memory_order_acquire);
    failure_ = "a kernel failed: " + driver_.describe(result);
    if (last != nullptr) failure_ += "; the last one launched was '" + last->name + "'";
  }
  throw DeviceError(failure_);
}

std::string Gpu::describe_trap() const {
  for (const auto& [record, manifest] : fault_sources_) {
    if (record->kind == manifest::FaultRecord::None) continue;
    const std::size_t position = record->kernel;
    const std::string kernel =
        position < manifest->kernels.size() ? "kernel '" + manifest->kernels[position].name + "'" : "a kernel";
    return kernel + " failed: " + describe_cause(*record) + " at line " + std::to_string(record->line);
  }
  return {};
}

int Gpu::attribute(CUdevice_attribute which) const {
  int value = 0;
  check(driver_.cuDeviceGetAttribute(&value, which, device_), "read the GPU's attributes");
  return value;
}

CUevent Gpu::take_event(bool timed) {
  CUevent event = nullptr;
  if (const std::scoped_lock lock(mutex_); !timed && !idle_events_.empty()) {
    event = idle_events_.back();
    idle_events_.pop_back();
    return event;
  }
  check(enter()->cuEventCreate(&event, timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING), "make an event");
  return event;
}

void Gpu::return_event(CUevent event, bool timed) noexcept {
  if (timed) {
    enter()->cuEventDestroy(event);
    return;
  }
  const std::scoped_lock lock(mutex_);
  idle_events_.push_back(event);
}

void Gpu::watch(const FaultSource& source) {
  const std::scoped_lock lock(mutex_);
  fault_sources_.push_back(source);
}

void Gpu::forget(const manifest::Manifest& manifest) noexcept {
  const std::scoped_lock lock(mutex_);
  if (failure_.empty()) failure_ = describe_trap();
  std::erase_if(fault_sources_, [&](const FaultSource& source) { return source.manifest == &manifest; });
  last_launched_.store(nullptr);
}

int count_gpus() {
  const Driver& driver = load_driver();
  int count = 0;
  const CUresult result = driver.cuDeviceGetCount(&count);
  if (result != CUDA_SUCCESS) throw DeviceError("cannot count the GPUs: " + driver.describe(result));
  return count;
}

}  // namespace oxide::detail
