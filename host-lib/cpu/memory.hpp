#pragma once

#include <cstddef>
#include <memory>
#include <new>

#include "manifest/cpu_image.hpp"

namespace oxide::cpu {

/// Uninitialised memory at `kMemoryAlignment`.
inline std::shared_ptr<std::byte> allocate_aligned(std::size_t bytes) {
  static constexpr std::align_val_t kAlignment{kMemoryAlignment};
  return {static_cast<std::byte*>(operator new(bytes, kAlignment)),
          [](std::byte* memory) { operator delete(memory, kAlignment); }};
}

}  // namespace oxide::cpu
