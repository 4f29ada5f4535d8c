// Modules and kernels on a GPU.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "backend/gpu/gpu.hpp"

namespace oxide::detail {

class GpuFunction final : public Function {
 public:
  GpuFunction(Gpu& gpu, CUmodule module, const manifest::Kernel& kernel);

  FunctionLimits limits() const override { return limits_; }
  std::uint32_t resident_blocks(const LaunchShape& shape) const override;

  // One thread at a time may call these two.
  void launch(const Launch& launch, CUstream stream);
  CUgraphNode add_to(CUgraph graph, std::span<const CUgraphNode> after, const Launch& launch);

 private:
  using Attributes = std::array<CUlaunchAttribute, 2>;

  CUlaunchConfig configure(const LaunchShape& shape, Attributes& attributes) const;
  void** point_at(std::span<const std::byte> arguments);
  void check_launch(CUresult result) const;

  Gpu& gpu_;
  const manifest::Kernel& kernel_;
  CUfunction function_ = nullptr;
  FunctionLimits limits_;
  std::vector<void*> parameters_;
};

std::unique_ptr<Program> load_gpu_program(const std::shared_ptr<Gpu>& gpu, const CodeImage& image,
                                          const manifest::Manifest& manifest);
std::unique_ptr<Program> borrow_gpu_program(const std::shared_ptr<Gpu>& gpu, CUmodule module,
                                            const manifest::Manifest& manifest);
RegisteredKernel find_registered_kernel(const std::shared_ptr<Gpu>& gpu, const void* stub);

}  // namespace oxide::detail
