// Compiles CUDA source inside the test, so that it can run kernels that no module would be built from.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "cpu/executor.hpp"
#include "frontend/compile.hpp"
#include "lowering/cpu/retarget.hpp"

namespace llvm::orc {
class LLJIT;
}

namespace oxide::test {

/// Runs the device pass, with the plugin, for sm_90a.
frontend::Outcome run_device_pass(const std::filesystem::path& source, const std::vector<std::string>& flags);

/// The plain `extern "C" __global__` kernels of a file, ready to run. The prover does not see them.
class JitModule {
 public:
  /// Throws std::runtime_error if the source does not compile.
  JitModule(const std::filesystem::path& source, lowering::cpu::Options options, std::vector<std::string> flags = {});
  ~JitModule();

  const cpu::Image& image() const { return *image_; }

 private:
  std::unique_ptr<llvm::orc::LLJIT> jit_;
  const cpu::Image* image_;
};

}  // namespace oxide::test
