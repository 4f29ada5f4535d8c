// What a device image and the runtime that loads it agree on. Compiled modules depend on every name and offset here.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace oxide::manifest {

/// A device global that holds the image's own manifest, as JSON text.
inline constexpr const char* kManifestSymbol = "__oxide_manifest";

/// A device global that the runtime points at a `FaultRecord` in mapped host memory, which outlives a trap.
inline constexpr const char* kFaultSymbol = "__oxide_fault";

/// PTX names are ASCII, so in a GPU image each other byte of a manifest's symbol is `$` and two hexadecimal digits.
inline std::string gpu_symbol(std::string_view symbol) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string name;
  for (const char c : symbol) {
    const auto byte = static_cast<unsigned char>(c);
    name += byte < 0x80 ? std::string{c} : std::string{'$', kDigits[byte / 16], kDigits[byte % 16]};
  }
  return name;
}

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
