#include <oxide/host/launch.hpp>

#include "runtime/internals.hpp"
#include "runtime/runtime.hpp"
#include "runtime/source_kernels.hpp"
#include "runtime/step.hpp"

namespace oxide::detail {

void launch_stub(const void* stub, const Stream& stream, const LaunchConfig& config, Arguments arguments) {
  Runtime& runtime = *Internals::runtime(stream);
  const auto held = runtime.lock();
  runtime.source_kernels().launcher(stub).launch(stream, config, arguments);
}

DeviceOperation stub_operation(const void* stub, const Context& context, const LaunchConfig& config,
                               Arguments arguments) {
  const auto& runtime = Internals::runtime(context);
  return defer_errors([&] {
    const auto held = runtime->lock();
    return runtime->source_kernels().launcher(stub).operation(runtime, nullptr, config, arguments);
  });
}

std::uint32_t stub_max_blocks(const void* stub, const Context& context, const LaunchConfig& config) {
  Runtime& runtime = *Internals::runtime(context);
  const auto held = runtime.lock();
  return runtime.source_kernels().launcher(stub).max_blocks(config);
}

}  // namespace oxide::detail
