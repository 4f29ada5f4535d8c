// What the NVIDIA driver says of this machine.
#pragma once

#include <string>
#include <vector>

namespace oxide::cli {

struct Gpu {
  std::string name;
  /// Such as "sm_86", or "sm_90a" where the GPU has operations of its own.
  std::string architecture;
};

struct GpuSurvey {
  /// 1000 * major + 10 * minor of the newest CUDA that the driver runs, or 0 if there is no driver.
  int driver_version = 0;
  std::vector<Gpu> gpus;
};

GpuSurvey survey_gpus();

/// The programs that this one starts then find no GPU, and so choose the CPU executor.
void hide_gpus();

}  // namespace oxide::cli
