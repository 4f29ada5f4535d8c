// One GPU's primary context, shared by everything that the back end makes on it.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "backend/gpu/driver.hpp"
#include "manifest/image.hpp"

namespace oxide::detail {

class Gpu {
 public:
  explicit Gpu(int ordinal);
  ~Gpu();
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;

  /// Makes the context current for one expression or scope, and gives the driver: `gpu.enter()->cuFunction(...)`.
  class Scope {
   public:
    explicit Scope(const Gpu& gpu) noexcept;
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

    const Driver* operator->() const { return &driver_; }

   private:
    const Driver& driver_;
    CUcontext previous_ = nullptr;
    bool restores_ = false;
  };

  Scope enter() const noexcept { return Scope(*this); }

  /// `action` completes "cannot ...". After a trap, the error is the trap's.
  void check(CUresult result, const char* action) const {
    if (result != CUDA_SUCCESS) fail(result, action);
  }
  [[noreturn]] void fail(CUresult result, const std::string& action) const;

  const DeviceInfo& info() const { return info_; }
  CUdevice device() const { return device_; }
  int attribute(CUdevice_attribute which) const;
  CUmemoryPool pool() const { return pool_; }

  /// Untimed events are reused, because making one costs more than recording it.
  CUevent take_event(bool timed);
  void return_event(CUevent event, bool timed) noexcept;

  /// Where a program's kernels report a trap, and their names.
  struct FaultSource {
    const volatile manifest::FaultRecord* record;
    const manifest::Manifest* manifest;
  };
  void watch(const FaultSource& source);
  void forget(const manifest::Manifest& manifest) noexcept;
  /// For a failure that leaves no record.
  void note_launch(const manifest::Kernel& kernel) { last_launched_.store(&kernel, std::memory_order_release); }

 private:
  std::string describe_trap() const;

  const Driver& driver_;
  CUdevice device_ = 0;
  DeviceInfo info_;
  CUmemoryPool pool_ = nullptr;

  mutable std::mutex mutex_;
  std::vector<CUevent> idle_events_;
  std::vector<FaultSource> fault_sources_;
  std::atomic<const manifest::Kernel*> last_launched_ = nullptr;
  /// Kept, since the program that trapped may be unloaded before anyone asks.
  mutable std::string failure_;
};

}  // namespace oxide::detail
