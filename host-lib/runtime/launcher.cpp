#include "runtime/launcher.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/allocation.hpp"
#include "runtime/internals.hpp"
#include "runtime/runtime.hpp"
#include "runtime/step.hpp"

namespace oxide::detail {
namespace {

template <class T>
T read(const std::byte* place) {
  T value;
  std::memcpy(static_cast<void*>(&value), place, sizeof value);
  return value;
}

}  // namespace

Launcher::Launcher(Runtime& runtime, const manifest::Kernel& kernel, Function& function, History& variables)
    : runtime_(runtime),
      kernel_(kernel),
      function_(function),
      contract_(kernel, function),
      ranges_(kernel.regions.size()) {
  for (const manifest::Param& param : kernel.params) {
    packed_.resize(std::max(packed_.size(), std::size_t{param.offset} + param.size));
  }
  uses_.reserve(kernel.regions.size() + 1);
  uses_.push_back({&variables, Access::to_everything(kernel.writes_globals)});
}

void Launcher::launch(const Stream& stream, const LaunchConfig& config, Arguments arguments) {
  if (Internals::runtime(stream).get() != &runtime_) contract_.refuse("the stream belongs to another context");
  if (const Command* command = prepare(config, arguments)) submit(Internals::timeline(stream), uses_, *command);
}

DeviceOperation Launcher::operation(const std::shared_ptr<Runtime>& runtime, std::shared_ptr<const void> module,
                                    const LaunchConfig& config, Arguments arguments) {
  const Command* command = prepare(config, arguments);
  if (command == nullptr) return {};
  auto task = std::make_shared<Task>();
  task->runtime = runtime;
  task->owners.push_back(std::move(module));
  for (std::size_t i = 0; i < ranges_.size(); ++i) {
    if (ranges_[i].empty()) continue;
    task->owners.push_back(runtime_.addresses().share(ranges_[i]));
    if (!task->owners.back()) refuse_region(kernel_.regions[i]);
  }
  task->arguments = packed_;
  task->regions = ranges_;
  task->command = Launch{&function_, std::get<Launch>(*command).shape, task->arguments, task->regions};
  task->uses = uses_;
  return make_operation(std::move(task));
}

std::uint32_t Launcher::max_blocks(const LaunchConfig& config) const {
  LaunchConfig block = config;
  if (kernel_.contract.block && config.block_dim == Dim3{}) {
    const auto [x, y, z] = *kernel_.contract.block;
    block.block_dim = {x, y, z};
  }
  return function_.resident_blocks(contract_.block_shape(block));
}

const Command* Launcher::prepare(const LaunchConfig& config, Arguments arguments) {
  if (repeats_accepted(config, arguments)) return &accepted_->command;
  accepted_.reset();
  const LaunchShape shape = contract_.block_shape(config);
  contract_.check_grid(shape);
  pack(arguments);
  find_regions();
  contract_.check_regions(ranges_);
  if (volume(shape.grid) == 0) return nullptr;
  contract_.check_clauses(packed_.data(), shape);
  accepted_ = {config, runtime_.addresses().removals(), Launch{&function_, shape, packed_, ranges_}};
  return &accepted_->command;
}

bool Launcher::repeats_accepted(const LaunchConfig& config, Arguments arguments) const {
  const auto is_packed = [this](const Argument& argument, const manifest::Param& param) {
    return argument.size == param.size && std::memcmp(packed_.data() + param.offset, argument.data, argument.size) == 0;
  };
  return accepted_ && accepted_->removals == runtime_.addresses().removals() && accepted_->config == config &&
         std::ranges::equal(arguments, kernel_.params, is_packed);
}

void Launcher::pack(Arguments arguments) {
  if (arguments.size() != kernel_.params.size()) {
    contract_.refuse("it takes " + std::to_string(kernel_.params.size()) + " arguments, not " +
                     std::to_string(arguments.size()));
  }
  auto param = kernel_.params.begin();
  for (const Argument& argument : arguments) {
    if (argument.size != param->size) {
      contract_.refuse("'" + param->name + "' has " + std::to_string(param->size) + " bytes on the device and " +
                       std::to_string(argument.size) + " on the host");
    }
    std::memcpy(packed_.data() + param->offset, argument.data, argument.size);
    ++param;
  }
}

void Launcher::find_regions() {
  uses_.resize(1);
  for (std::size_t i = 0; i < ranges_.size(); ++i) {
    const manifest::Region& region = kernel_.regions[i];
    ranges_[i] = range_of(region);
    if (ranges_[i].empty()) continue;
    History* history = runtime_.addresses().history(ranges_[i]);
    if (history == nullptr) refuse_region(region);
    uses_.push_back({history, Access::to(ranges_[i], region.access == manifest::Access::Write)});
  }
}

Range Launcher::range_of(const manifest::Region& region) const {
  const std::byte* place = packed_.data() + region.offset;
  if (!region.length_offset) {
    const bool is_descriptor = packed_.size() - region.offset >= sizeof(DescriptorBytes);
    const Range tensor = is_descriptor ? runtime_.addresses().tensor(place) : Range{};
    if (tensor.empty()) contract_.refuse("'" + region.name + "' does not come from a live TensorMap of this context");
    return tensor;
  }
  std::ptrdiff_t bytes = 0;
  if (__builtin_mul_overflow(read<std::uint64_t>(packed_.data() + *region.length_offset), region.element_size,
                             &bytes)) {
    refuse_region(region);
  }
  return {read<std::byte*>(place), static_cast<std::size_t>(bytes)};
}

void Launcher::refuse_region(const manifest::Region& region) const {
  contract_.refuse("'" + region.name + "' belongs to another context, or its buffer has been dropped");
}

}  // namespace oxide::detail
