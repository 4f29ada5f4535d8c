// Turns checks into branches to a cold path that reports the fault and traps.
#pragma once

#include <cstdint>

namespace llvm {
class Function;
}  // namespace llvm

namespace oxide::lowering {

/// `kernel` is the function's position in the manifest. Returns how many of the source's checks are left in it.
std::uint32_t lower_checks(llvm::Function& function, std::uint32_t kernel);

}  // namespace oxide::lowering
