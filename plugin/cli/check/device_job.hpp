// How one file is parsed for checking. `oxide check` and the editor share it, so that they agree.
#pragma once

#include <string>
#include <string_view>

#include "cli/check/build_flags.hpp"

namespace oxide::cli {

/// For a file that no build describes. A file that uses oxide and nothing of CUDA's own goes without CUDA's headers.
BuildFlags guess_build_flags(std::string_view source);

/// The compiler and those flags that bear on CUDA's own headers. With `flags.includes` and a file, it is a command.
CommandLine device_job(const BuildFlags& flags);

/// What brings in CUDA's headers, if they are wanted and not precompiled.
inline const CommandLine kCudaHeaders{"-include", "oxide/nvcc.hpp"};

}  // namespace oxide::cli
