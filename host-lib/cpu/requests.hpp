#pragma once

#include <cstdint>

#include "manifest/cpu_image.hpp"

namespace oxide::cpu {

/// The one way from a kernel into the executor. It does not return from a request that ends the launch.
std::uint64_t serve(ThreadState* state, const Site* site, const std::uint64_t* operands);

}  // namespace oxide::cpu
