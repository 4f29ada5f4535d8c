// The `abi::Image` that describes a retargeted module.
#pragma once

#include "lowering/cpu/retarget.hpp"
#include "lowering/cpu/variables.hpp"

namespace oxide::lowering::cpu {

/// As `abi::KernelCode`.
struct LoweredKernel {
  std::string symbol;
  std::string lacks;
  llvm::Function* run_thread = nullptr;
  llvm::Function* run_block = nullptr;
  std::uint64_t stack_bytes = 0;
  Layout shared;
};

void define_image(llvm::Module& module, const Options& options, llvm::ArrayRef<LoweredKernel> kernels,
                  const Variables& variables, Sites& sites);

}  // namespace oxide::lowering::cpu
