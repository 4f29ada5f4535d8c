// Compiles CUDA source inside the test, so that it can run kernels that no module would be built from.
#pragma once

#include <cstdio>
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

class TemporaryFile {
 public:
  explicit TemporaryFile(const std::string& text = "");
  ~TemporaryFile() { std::remove(path_.c_str()); }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// Runs the device pass, with the plugin, for sm_90a.
frontend::Outcome run_device_pass(const std::filesystem::path& source, const std::vector<std::string>& flags);

/// The kernels of a file, ready to run. The prover does not see the plain `__global__` ones.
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
