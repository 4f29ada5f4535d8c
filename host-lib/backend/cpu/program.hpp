// Modules and commands on the CPU executor.
#pragma once

#include <functional>
#include <memory>

#include "backend/backend.hpp"

namespace oxide::detail {

std::unique_ptr<Program> load_cpu_program(const CodeImage& image, const manifest::Manifest& manifest);

/// Runs the command, from a copy of its arguments. Throws DeviceError if a kernel traps.
std::function<void()> to_job(const Command& command);

}  // namespace oxide::detail
