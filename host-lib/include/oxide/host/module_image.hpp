// How a compiled module's object describes its code. Objects that are already built depend on this layout: a change
// takes a new version, and the library goes on reading the old ones.
#pragma once

#include <cstdint>

namespace oxide {

inline constexpr std::uint32_t kModuleImageVersion = 1;

/// One form of one unit of device code. 48 bytes.
struct CodeImage {
  enum Kind : std::uint32_t { Cubin, Ptx, Cpu };

  Kind kind;
  /// Units are numbered from 0 and loaded apart. The library picks the best image of each.
  std::uint32_t unit;
  /// 90 for both sm_90 and sm_90a; 0 for the CPU.
  std::uint32_t architecture;
  /// 'a', 'f' or 0.
  std::uint32_t suffix;
  /// A cubin aligned to 8 bytes, PTX that ends in a NUL, or the CPU executor's table.
  const void* code;
  std::uint64_t code_size;
  /// The JSON manifest that was proved for this very image.
  const char* manifest;
  std::uint64_t manifest_size;
};

/// The object of a module NAME defines one, as `oxide_module_NAME`. 32 bytes.
struct ModuleImage {
  std::uint32_t version;
  std::uint32_t image_count;
  const CodeImage* images;
  const char* name;
  /// A digest of the kernels' signatures and the layouts of their types. The generated header holds the same one.
  std::uint64_t interface_hash;
};

}  // namespace oxide
