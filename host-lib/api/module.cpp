#include <deque>
#include <future>
#include <oxide/host/error.hpp>
#include <oxide/host/module.hpp>
#include <string>

#include "runtime/image_choice.hpp"
#include "runtime/internals.hpp"
#include "runtime/runtime.hpp"
#include "runtime/step.hpp"
#include "runtime/unit.hpp"

namespace oxide {

using detail::Internals;

class detail::Module {
 public:
  Module(const Context& context, const ModuleInterface& interface)
      : runtime_(Internals::runtime(context)), interface_(interface) {}

  void load() {
    const ModuleImage& image = *interface_.image;
    const auto chosen = choose_images(image, runtime_->backend().info());
    if (image.interface_hash != interface_.hash) {
      throw Error(std::string(image.name) + ".oxide.hpp was generated for another build of module '" + image.name +
                  "': recompile the files that include it");
    }
    for (const CodeImage* code : chosen) units_.emplace_back(*runtime_, *code);
    for (const char* symbol : interface_.symbols) launchers_.push_back(find(symbol));
  }

  void start_loading() {
    loading_ = std::async(std::launch::async, [this] { load(); });
  }

  void wait() const {
    if (loading_.valid()) loading_.get();
  }

  const std::shared_ptr<Runtime>& runtime() const { return runtime_; }

  std::deque<Unit>& units() {
    wait();
    return units_;
  }

  Launcher& launcher(std::size_t kernel) const {
    wait();
    if (Launcher* found = launchers_.at(kernel)) return *found;
    throw LaunchError(std::string("cannot launch kernel '") + interface_.symbols[kernel] +
                      "': it was not compiled for " + runtime_->backend().info().name);
  }

 private:
  Launcher* find(const char* symbol) {
    for (Unit& unit : units_) {
      if (Launcher* found = unit.launcher(symbol)) return found;
    }
    return nullptr;
  }

  std::shared_ptr<Runtime> runtime_;
  ModuleInterface interface_;
  std::deque<Unit> units_;
  std::vector<Launcher*> launchers_;
  /// Last, because its destructor waits for the thread that fills the others.
  std::shared_future<void> loading_;
};

LoadedModule LoadedModule::load(const Context& context, const ModuleInterface& interface) {
  auto module = std::make_shared<detail::Module>(context, interface);
  module->load();
  return LoadedModule(std::move(module));
}

LoadedModule LoadedModule::start_loading(const Context& context, const ModuleInterface& interface) {
  auto module = std::make_shared<detail::Module>(context, interface);
  module->start_loading();
  return LoadedModule(std::move(module));
}

void LoadedModule::wait_until_loaded() const { module_->wait(); }

Context LoadedModule::context() const { return Internals::context(module_->runtime()); }

CUmod_st* LoadedModule::native_handle(std::size_t unit) const {
  const auto& units = module_->units();
  return unit < units.size() ? units[unit].program().native_handle() : nullptr;
}

std::uint32_t LoadedModule::max_blocks(std::size_t kernel, const LaunchConfig& config) const {
  return module_->launcher(kernel).max_blocks(config);
}

void LoadedModule::launch_packed(std::size_t kernel, const Stream& stream, const LaunchConfig& config,
                                 detail::Arguments arguments) const {
  detail::Launcher& launcher = module_->launcher(kernel);
  const auto held = module_->runtime()->lock();
  launcher.launch(stream, config, arguments);
}

DeviceOperation LoadedModule::operation_packed(std::size_t kernel, const LaunchConfig& config,
                                               detail::Arguments arguments) const {
  return detail::defer_errors([&] {
    detail::Launcher& launcher = module_->launcher(kernel);
    const auto held = module_->runtime()->lock();
    return launcher.operation(module_->runtime(), module_, config, arguments);
  });
}

void LoadedModule::set_constant_packed(const Stream& stream, const char* symbol, detail::Argument value) const {
  const auto refuse = [&](const std::string& cause) {
    throw LaunchError(std::string("cannot set the constant '") + symbol + "': " + cause);
  };
  if (Internals::runtime(stream) != module_->runtime()) refuse("the stream belongs to another context");
  // The compiler removes a constant that no kernel reads, and then there is nothing to set.
  for (detail::Unit& unit : module_->units()) {
    const detail::Range place = unit.program().global(symbol);
    if (place.empty()) continue;
    if (place.size() != value.size) {
      refuse("it has " + std::to_string(place.size()) + " bytes, not " + std::to_string(value.size));
    }
    module_->runtime()->staging().upload(Internals::timeline(stream), unit.variables(), place,
                                         static_cast<const std::byte*>(value.data));
  }
}

}  // namespace oxide
