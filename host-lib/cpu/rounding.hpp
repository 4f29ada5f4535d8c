#pragma once

#include <array>
#include <cstdint>

#include "manifest/cpu_image.hpp"

namespace oxide::cpu {

/// Floating-point arithmetic that rounds in a given direction. Operands and result are the bits of floats or doubles.
std::uint64_t round(Rounded operation, Rounding direction, bool is_double,
                    const std::array<std::uint64_t, 3>& operands);

}  // namespace oxide::cpu
