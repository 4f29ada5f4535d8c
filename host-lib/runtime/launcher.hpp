// Turns one kernel's arguments into a checked launch. Generated modules, graphs and oxide::launch all come here.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <oxide/host/module.hpp>
#include <vector>

#include "runtime/contract.hpp"
#include "runtime/hazards.hpp"

namespace oxide::detail {

/// The runtime's lock must be held. It guards the scratch space, which is why a launch allocates nothing.
class Launcher {
 public:
  /// `variables` is the history of the module's constants and device globals.
  Launcher(Runtime& runtime, const manifest::Kernel& kernel, Function& function, History& variables);

  void launch(const Stream& stream, const LaunchConfig& config, Arguments arguments);
  /// The operation holds `runtime`, and `module` if the runtime does not own that.
  DeviceOperation operation(const std::shared_ptr<Runtime>& runtime, std::shared_ptr<const void> module,
                            const LaunchConfig& config, Arguments arguments);
  std::uint32_t max_blocks(const LaunchConfig& config) const;

 private:
  struct Accepted {
    LaunchConfig config;
    std::uint64_t removals;
    Command command;
  };

  /// Fills the scratch space. Null if the grid is empty.
  const Command* prepare(const LaunchConfig& config, Arguments arguments);
  bool repeats_accepted(const LaunchConfig& config, Arguments arguments) const;
  void pack(Arguments arguments);
  void find_regions();
  Range range_of(const manifest::Region& region) const;
  [[noreturn]] void refuse_region(const manifest::Region& region) const;

  Runtime& runtime_;
  const manifest::Kernel& kernel_;
  Function& function_;
  Contract contract_;

  std::vector<std::byte> packed_;
  std::vector<Range> ranges_;
  /// The module's variables, and then the regions that are not empty.
  std::vector<Use> uses_;
  /// The launch that the scratch space holds. Loops often repeat one exactly, and the checks would give the same
  /// answer.
  std::optional<Accepted> accepted_;
};

}  // namespace oxide::detail
