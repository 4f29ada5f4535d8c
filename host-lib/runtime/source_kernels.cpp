#include "runtime/source_kernels.hpp"

#include <mutex>
#include <optional>
#include <oxide/host/error.hpp>
#include <oxide/host/source_registration.hpp>
#include <string>

#include "runtime/image_choice.hpp"
#include "runtime/runtime.hpp"

namespace oxide::detail {
namespace {

struct Registration {
  const ModuleImage* module;
  const char* symbol;
};

/// What `oxide build` registers. Other builds register their stubs with the CUDA runtime.
class Registry {
 public:
  /// Never destroyed, since static objects may launch kernels.
  static Registry& instance() {
    static auto* const registry = new Registry;
    return *registry;
  }

  void add(const void* stub, const Registration& registration) {
    const std::scoped_lock lock(mutex_);
    stubs_[stub] = registration;
  }

  std::optional<Registration> find(const void* stub) {
    const std::scoped_lock lock(mutex_);
    const auto found = stubs_.find(stub);
    return found == stubs_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  std::mutex mutex_;
  std::unordered_map<const void*, Registration> stubs_;
};

[[noreturn]] void refuse_plain_kernel(const std::string& symbol, const std::string& other_cause = "") {
  throw LaunchError("cannot launch '" + symbol + "': it has no contract, as only an [[oxide::kernel]] does" +
                    other_cause);
}

}  // namespace

void register_stub(const void* stub, const ModuleImage& image, const char* symbol) {
  Registry::instance().add(stub, {&image, symbol});
}

void refuse_unchecked_launch() {
  throw LaunchError("<<<>>> needs the CUDA runtime: use oxide::launch, or build with clang++ -fplugin and -lcudart");
}

Launcher& SourceKernels::load(const void* stub) {
  if (const auto registration = Registry::instance().find(stub)) {
    for (const CodeImage* image : choose_images(*registration->module, runtime_.backend().info())) {
      Unit& unit = units_.try_emplace(image, runtime_, *image).first->second;
      if (Launcher* found = unit.launcher(registration->symbol)) return *found;
    }
    refuse_plain_kernel(registration->symbol);
  }
  const RegisteredKernel kernel = runtime_.backend().find_registered(stub);
  Unit& unit = units_.try_emplace(kernel.module, runtime_, kernel).first->second;
  if (Launcher* found = unit.launcher(kernel.symbol)) return *found;
  refuse_plain_kernel(kernel.symbol, ", and in a program linked with -fgpu-rdc only in one file");
}

}  // namespace oxide::detail
