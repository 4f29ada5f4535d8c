// The one table of diagnostics. Each has a page in docs/diagnostics, named after it.
#pragma once

#include <array>
#include <string_view>

namespace oxide::rules {

enum class Id {
  Race,
  DivergentBarrier,
  DivergentWarp,
  OutOfBounds,
  Unproven,
  Typestate,
  Witness,
  Unsafe,
  Signature,
  Attribute,
  Arch,
  Launch,
};

struct IdInfo {
  std::string_view name;
  std::string_view summary;
};

inline constexpr auto kIds = std::to_array<IdInfo>({
    {"oxide-race", "two threads reach one location, one writes, and nothing orders them"},
    {"oxide-divergent-barrier", "a barrier that not all of its threads reach"},
    {"oxide-divergent-warp", "a warp operation that not all of its lanes reach"},
    {"oxide-out-of-bounds", "an index that leaves an array of known size"},
    {"oxide-unproven", "neither proved nor refuted"},
    {"oxide-typestate", "an object used after it was consumed, or never consumed"},
    {"oxide-witness", "a forged, altered or misplaced witness"},
    {"oxide-unsafe", "an unchecked operation outside 'unsafe'"},
    {"oxide-signature", "a kernel that cannot be launched safely as declared"},
    {"oxide-attribute", "a bad attribute, precondition or placement"},
    {"oxide-arch", "a feature that the target lacks"},
    {"oxide-launch", "a launch that skips the contract"},
});

constexpr std::string_view name_of(Id id) { return kIds[static_cast<std::size_t>(id)].name; }

}  // namespace oxide::rules
