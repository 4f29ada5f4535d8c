// Picks the code that a device can run.
#pragma once

#include <cstdint>
#include <oxide/host/module_image.hpp>
#include <vector>

#include "backend/backend.hpp"

namespace oxide::detail {

/// The best image of each unit: machine code before PTX, then the newest and most specific architecture.
/// Throws Error for a later version, and DeviceError, with the flag to pass, if a unit has none for the device.
std::vector<const CodeImage*> choose_images(const ModuleImage& module, const DeviceInfo& device);

}  // namespace oxide::detail
