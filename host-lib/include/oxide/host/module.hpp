// What generated headers are written against.
#pragma once

#include <coroutine>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <oxide/host/arguments.hpp>
#include <oxide/host/context.hpp>
#include <oxide/host/launch_config.hpp>
#include <oxide/host/module_image.hpp>
#include <oxide/host/operation.hpp>
#include <span>

struct CUmod_st;

namespace oxide {

namespace detail {
class Module;
using Arguments = std::initializer_list<Argument>;
}  // namespace detail

/// What a generated header knows of its module.
struct ModuleInterface {
  const ModuleImage* image;
  /// Must equal the image's `interface_hash`.
  std::uint64_t hash;
  /// A kernel is named by its position here.
  std::span<const char* const> symbols;
};

/// A module's code in one context. Copies share it.
class LoadedModule {
 public:
  /// Throws Error if the header is stale, and DeviceError if there is no code for this context.
  static LoadedModule load(const Context& context, const ModuleInterface& interface);
  /// Loads on another thread. Every use waits for that, and throws its error.
  static LoadedModule start_loading(const Context& context, const ModuleInterface& interface);
  void wait_until_loaded() const;

  template <class... Values>
  void launch(std::size_t kernel, const Stream& stream, const LaunchConfig& config, const Values&... values) const {
    launch_packed(kernel, stream, config, {detail::Argument(values)...});
  }

  template <class... Values>
  DeviceOperation operation(std::size_t kernel, const LaunchConfig& config, const Values&... values) const {
    return operation_packed(kernel, config, {detail::Argument(values)...});
  }

  /// The most blocks that run at once, and so the largest cooperative grid. It ignores the config's grid.
  std::uint32_t max_blocks(std::size_t kernel, const LaunchConfig& config) const;

  /// Ordered after the module's earlier launches and before its later ones, on every stream.
  template <class Value>
  void set_constant(const Stream& stream, const char* symbol, const Value& value) const {
    set_constant_packed(stream, symbol, detail::Argument(value));
  }

  Context context() const;
  CUmod_st* native_handle(std::size_t unit = 0) const;

 private:
  explicit LoadedModule(std::shared_ptr<detail::Module> module) : module_(std::move(module)) {}

  void launch_packed(std::size_t kernel, const Stream& stream, const LaunchConfig& config,
                     detail::Arguments arguments) const;
  DeviceOperation operation_packed(std::size_t kernel, const LaunchConfig& config, detail::Arguments arguments) const;
  void set_constant_packed(const Stream& stream, const char* symbol, detail::Argument value) const;

  detail::Shared<detail::Module> module_;
};

/// A context, or the number of a GPU.
struct Device {
  Device(const Context& given) : context(given) {}
  Device(int ordinal) : context(ordinal) {}

  Context context;
};

/// A generated module that may still be loading. It can be used at once, or waited for.
template <class Module>
class AsyncModule : public Module {
 public:
  AsyncModule(const Device& device, const ModuleInterface& interface)
      : AsyncModule(LoadedModule::start_loading(device.context, interface)) {}

  Module sync() const {
    loading_.wait_until_loaded();
    return *this;
  }

  bool await_ready() const { return false; }
  void await_suspend(std::coroutine_handle<> coroutine) const {
    detail::resume_after([loading = loading_] { loading.wait_until_loaded(); }, coroutine);
  }
  Module await_resume() const { return sync(); }

 private:
  explicit AsyncModule(const LoadedModule& loading) : Module(loading), loading_(loading) {}

  LoadedModule loading_;
};

}  // namespace oxide
