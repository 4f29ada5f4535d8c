// Runs the final, optimised IR of GPU kernels on the CPU, one thread after another.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "manifest/image.hpp"
#include "manifest/model.hpp"

namespace llvm::orc {
class LLJIT;
}  // namespace llvm::orc

namespace oxide::test {

/// Every kernel here is `(Slice<const int> in, Slice<unsigned> out, int n, int m)`.
struct Launch {
  static constexpr std::uint32_t kBlocks = 2;
  static constexpr std::uint32_t kThreads = 4;

  std::vector<int> in;
  int n = 0;
  int m = 0;
};

struct Outcome {
  /// Its kind is `None` if no thread trapped.
  manifest::FaultRecord fault{};
  std::vector<unsigned> out;
  /// Whether the threads of each block passed the very same barrier instructions.
  bool barriers_agree = true;
  /// How many branches to the fault path the threads passed.
  std::size_t checks_run = 0;
};

class Emulator {
 public:
  explicit Emulator(const std::string& bitcode_path);
  ~Emulator();

  /// As embedded in the image. For a file of plain kernels, just their names.
  const manifest::Manifest& manifest() const { return manifest_; }
  const manifest::Kernel& kernel(const std::string& name) const;

  static bool keeps_contract(const manifest::Kernel& kernel, const Launch& launch);
  Outcome run(const manifest::Kernel& kernel, const Launch& launch) const;

 private:
  manifest::Manifest manifest_;
  std::unique_ptr<llvm::orc::LLJIT> jit_;
};

}  // namespace oxide::test
