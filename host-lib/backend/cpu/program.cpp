#include "backend/cpu/program.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <oxide/host/error.hpp>

#include "cpu/executor.hpp"

namespace oxide::detail {
namespace {

// An H100's limits, so that what launches here launches there.
constexpr std::uint32_t kMostThreads = 1024;
constexpr std::uint64_t kSharedBytes = 227 * 1024;
constexpr std::uint32_t kLargestCluster = 16;

class CpuFunction final : public Function {
 public:
  CpuFunction(const cpu::Module& module, const manifest::Kernel& kernel)
      : module_(module), kernel_(kernel), code_(module.kernel(kernel.symbol)) {
    if (code_ == nullptr) throw DeviceError("cannot load kernel '" + kernel.name + "': it has no code for the CPU");
  }

  FunctionLimits limits() const override {
    const auto dynamic_bytes = kSharedBytes - std::min(kSharedBytes, code_->static_shared_bytes);
    return {kMostThreads, static_cast<std::uint32_t>(dynamic_bytes), kLargestCluster,
            code_->lacks == nullptr ? "" : code_->lacks};
  }

  std::uint32_t resident_blocks(const LaunchShape& shape) const override {
    return cpu::kMaxResidentThreads / volume(shape.block) / volume(shape.cluster) * volume(shape.cluster);
  }

  std::function<void()> to_job(const Launch& launch) const {
    std::vector<cpu::Region> regions;
    for (std::size_t i = 0; i < launch.regions.size(); ++i) {
      const manifest::Region& region = kernel_.regions[i];
      regions.push_back({region.name, launch.regions[i].data(), launch.regions[i].size(), region.element_size,
                         region.access == manifest::Access::Write});
    }
    return [this, shape = launch.shape, regions = std::move(regions),
            arguments = std::vector(launch.arguments.begin(), launch.arguments.end())] {
      const auto fault = module_.run(*code_, {shape.grid, shape.block, shape.cluster, shape.shared_mem_bytes,
                                              kernel_.cooperative, arguments.data(), regions});
      if (fault) throw DeviceError("kernel '" + kernel_.name + "' failed: " + fault->message);
    };
  }

 private:
  const cpu::Module& module_;
  const manifest::Kernel& kernel_;
  const cpu::KernelCode* code_;
};

class CpuProgram final : public Program {
 public:
  CpuProgram(const cpu::Image& image, const manifest::Manifest& manifest) : module_(image) {
    for (const manifest::Kernel& kernel : manifest.kernels) functions_.emplace_back(module_, kernel);
  }

  Function& function(std::size_t kernel) override { return functions_[kernel]; }
  Range global(const char* symbol) const override { return module_.global(symbol); }

 private:
  cpu::Module module_;
  std::deque<CpuFunction> functions_;
};

}  // namespace

std::unique_ptr<Program> load_cpu_program(const CodeImage& image, const manifest::Manifest& manifest) {
  return std::make_unique<CpuProgram>(*static_cast<const cpu::Image*>(image.code), manifest);
}

std::function<void()> to_job(const Command& command) {
  if (const auto* launch = std::get_if<Launch>(&command)) {
    return static_cast<const CpuFunction*>(launch->function)->to_job(*launch);
  }
  if (const auto* copy = std::get_if<Copy>(&command)) {
    return [copy = *copy] { std::memcpy(copy.destination.data(), copy.source, copy.destination.size()); };
  }
  return [range = std::get<Zero>(command).destination] { std::memset(range.data(), 0, range.size()); };
}

}  // namespace oxide::detail
