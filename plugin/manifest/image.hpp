// What a device image and the runtime that loads it agree on. Compiled modules depend on every name and offset here.
#pragma once

#include <cstdint>

namespace oxide::manifest {

/// A device global that holds the image's own manifest, as JSON text.
inline constexpr const char* kManifestSymbol = "__oxide_manifest";

/// A device global that the runtime points at a `FaultRecord` in mapped host memory, which outlives a trap.
inline constexpr const char* kFaultSymbol = "__oxide_fault";

struct FaultRecord {
  enum Kind : std::uint32_t { None, Bounds, Assertion, Trap };

  /// Written last, by the one thread that reports.
  Kind kind;
  /// The kernel's position in the image's manifest.
  std::uint32_t kernel;
  std::uint32_t line;
  std::uint32_t reserved;
  std::uint64_t index;
  std::uint64_t length;
};

}  // namespace oxide::manifest
