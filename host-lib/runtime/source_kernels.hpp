// Finds the kernel behind a stub of a CUDA source, and loads its module on first use.
#pragma once

#include <map>
#include <unordered_map>

#include "runtime/unit.hpp"

namespace oxide::detail {

/// The runtime's lock guards it.
class SourceKernels {
 public:
  explicit SourceKernels(Runtime& runtime) : runtime_(runtime) {}

  Launcher& launcher(const void* stub) {
    Launcher*& known = launchers_[stub];
    if (known == nullptr) known = &load(stub);
    return *known;
  }

 private:
  Launcher& load(const void* stub);

  Runtime& runtime_;
  /// By `CodeImage`, or by the CUDA runtime's module.
  std::map<const void*, Unit> units_;
  std::unordered_map<const void*, Launcher*> launchers_;
};

}  // namespace oxide::detail
