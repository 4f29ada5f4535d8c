#include "backend/gpu/program.hpp"

#include <cstring>
#include <deque>
#include <oxide/host/error.hpp>

#include "backend/gpu/pinned.hpp"
#include "backend/gpu/queue.hpp"

// Null unless the program links the CUDA runtime, as one that Clang built from a CUDA source does.
extern "C" [[gnu::weak]] int cudaGetFuncBySymbol(CUfunction* function, const void* stub);

namespace oxide::detail {
namespace {

constexpr std::uint32_t kLargestCluster = 16;

Range find_global(const Gpu& gpu, CUmodule module, const char* symbol) {
  CUdeviceptr address = 0;
  std::size_t bytes = 0;
  const CUresult result =
      gpu.enter()->cuModuleGetGlobal(&address, &bytes, module, manifest::gpu_symbol(symbol).c_str());
  if (result == CUDA_ERROR_NOT_FOUND) return {};
  gpu.check(result, "find a module's variable");
  return {reinterpret_cast<std::byte*>(address), bytes};
}

/// On a stream of its own, so that it waits for no other work.
void copy_now(const std::shared_ptr<Gpu>& gpu, Range destination, const void* source) {
  const auto queue = create_gpu_queue(gpu);
  queue->submit(Copy{destination, static_cast<const std::byte*>(source)});
  queue->sync();
}

class GpuProgram final : public Program {
 public:
  GpuProgram(std::shared_ptr<Gpu> gpu, std::shared_ptr<CUmod_st> module, const manifest::Manifest& manifest)
      : gpu_(std::move(gpu)), module_(std::move(module)), manifest_(manifest) {
    for (const manifest::Kernel& kernel : manifest.kernels) functions_.emplace_back(*gpu_, module_.get(), kernel);

    const Range fault_pointer = find_global(*gpu_, module_.get(), manifest::kFaultSymbol);
    if (fault_pointer.size() != sizeof(void*)) return;
    fault_record_ = allocate_pinned(gpu_, sizeof(manifest::FaultRecord));
    if (!fault_record_) gpu_->fail(CUDA_ERROR_OUT_OF_MEMORY, "load a module");
    const auto* record = new (fault_record_.get()) manifest::FaultRecord{};
    copy_now(gpu_, fault_pointer, static_cast<const void*>(&record));
    gpu_->watch({record, &manifest});
  }
  ~GpuProgram() override { gpu_->forget(manifest_); }

  Function& function(std::size_t kernel) override { return functions_[kernel]; }
  Range global(const char* symbol) const override { return find_global(*gpu_, module_.get(), symbol); }
  CUmod_st* native_handle() const override { return module_.get(); }

 private:
  std::shared_ptr<Gpu> gpu_;
  std::shared_ptr<std::byte> fault_record_;
  std::shared_ptr<CUmod_st> module_;
  const manifest::Manifest& manifest_;
  std::deque<GpuFunction> functions_;
};

}  // namespace

GpuFunction::GpuFunction(Gpu& gpu, CUmodule module, const manifest::Kernel& kernel)
    : gpu_(gpu), kernel_(kernel), parameters_(kernel.params.size()) {
  const Gpu::Scope driver = gpu.enter();
  const auto check = [&](CUresult result) {
    if (result != CUDA_SUCCESS) gpu.fail(result, "load kernel '" + kernel.name + "'");
  };
  check(driver->cuModuleGetFunction(&function_, module, manifest::gpu_symbol(kernel.symbol).c_str()));

  int threads = 0;
  int static_shared = 0;
  check(driver->cuFuncGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function_));
  check(driver->cuFuncGetAttribute(&static_shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function_));
  const int dynamic_shared = gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) - static_shared;
  check(driver->cuFuncSetAttribute(function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, dynamic_shared));
  const bool has_clusters = gpu.attribute(CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH) != 0;
  if (has_clusters)
    check(driver->cuFuncSetAttribute(function_, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1));

  limits_.threads = threads;
  limits_.dynamic_shared_bytes = dynamic_shared;
  limits_.cluster_blocks = has_clusters ? kLargestCluster : 1;
}

std::uint32_t GpuFunction::resident_blocks(const LaunchShape& shape) const {
  const Gpu::Scope driver = gpu_.enter();
  int count = 0;
  if (volume(shape.cluster) == 1) {
    check_launch(driver->cuOccupancyMaxActiveBlocksPerMultiprocessor(&count, function_, volume(shape.block),
                                                                     shape.shared_mem_bytes));
    return count * gpu_.info().multiprocessors;
  }
  LaunchShape one_cluster = shape;
  one_cluster.grid = shape.cluster;
  Attributes attributes;
  CUlaunchConfig config = configure(one_cluster, attributes);
  config.numAttrs = 1;
  check_launch(driver->cuOccupancyMaxActiveClusters(&count, function_, &config));
  return count * volume(shape.cluster);
}

void GpuFunction::launch(const Launch& launch, CUstream stream) {
  Attributes attributes;
  CUlaunchConfig config = configure(launch.shape, attributes);
  config.hStream = stream;
  check_launch(gpu_.enter()->cuLaunchKernelEx(&config, function_, point_at(launch.arguments), nullptr));
  gpu_.note_launch(kernel_);
}

CUgraphNode GpuFunction::add_to(CUgraph graph, std::span<const CUgraphNode> after, const Launch& launch) {
  Attributes attributes;
  const CUlaunchConfig config = configure(launch.shape, attributes);
  const CUDA_KERNEL_NODE_PARAMS parameters{.func = function_,
                                           .gridDimX = config.gridDimX,
                                           .gridDimY = config.gridDimY,
                                           .gridDimZ = config.gridDimZ,
                                           .blockDimX = config.blockDimX,
                                           .blockDimY = config.blockDimY,
                                           .blockDimZ = config.blockDimZ,
                                           .sharedMemBytes = config.sharedMemBytes,
                                           .kernelParams = point_at(launch.arguments)};
  const Gpu::Scope driver = gpu_.enter();
  CUgraphNode node = nullptr;
  check_launch(driver->cuGraphAddKernelNode(&node, graph, after.data(), after.size(), &parameters));
  for (const CUlaunchAttribute& attribute : std::span(config.attrs, config.numAttrs)) {
    check_launch(driver->cuGraphKernelNodeSetAttribute(node, attribute.id, &attribute.value));
  }
  return node;
}

/// The cluster's attribute, if there is one, comes first.
CUlaunchConfig GpuFunction::configure(const LaunchShape& shape, Attributes& attributes) const {
  const auto& [grid, block, cluster, shared_bytes] = shape;
  CUlaunchConfig config{grid[0], grid[1], grid[2], block[0], block[1], block[2], shared_bytes};
  config.attrs = attributes.data();
  if (volume(cluster) != 1) {
    CUlaunchAttribute& attribute = attributes[config.numAttrs++] = {.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION};
    attribute.value.clusterDim = {cluster[0], cluster[1], cluster[2]};
  }
  if (kernel_.cooperative) {
    CUlaunchAttribute& attribute = attributes[config.numAttrs++] = {.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE};
    attribute.value.cooperative = 1;
  }
  return config;
}

void** GpuFunction::point_at(std::span<const std::byte> arguments) {
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    parameters_[i] = const_cast<std::byte*>(arguments.data()) + kernel_.params[i].offset;
  }
  return parameters_.data();
}

void GpuFunction::check_launch(CUresult result) const {
  if (result == CUDA_SUCCESS) return;
  const std::string action = "launch kernel '" + kernel_.name + "'";
  const bool is_refusal = result == CUDA_ERROR_INVALID_VALUE || result == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES ||
                          result == CUDA_ERROR_INVALID_CLUSTER_SIZE ||
                          result == CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
  if (is_refusal) throw LaunchError("cannot " + action + ": " + load_driver().describe(result));
  gpu_.fail(result, action);
}

std::unique_ptr<Program> load_gpu_program(const std::shared_ptr<Gpu>& gpu, const CodeImage& image,
                                          const manifest::Manifest& manifest) {
  std::array<char, 4096> log{};
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array values{static_cast<void*>(log.data()), reinterpret_cast<void*>(log.size() - 1)};
  CUmodule module = nullptr;
  const CUresult result =
      gpu->enter()->cuModuleLoadDataEx(&module, image.code, options.size(), options.data(), values.data());
  if (result != CUDA_SUCCESS) {
    gpu->fail(result, log[0] == '\0' ? "load a module" : std::string("load a module (") + log.data() + ")");
  }
  const auto unload = [gpu](CUmodule loaded) { gpu->enter()->cuModuleUnload(loaded); };
  return std::make_unique<GpuProgram>(gpu, std::shared_ptr<CUmod_st>(module, unload), manifest);
}

std::unique_ptr<Program> borrow_gpu_program(const std::shared_ptr<Gpu>& gpu, CUmodule module,
                                            const manifest::Manifest& manifest) {
  // The module outlives the program, and must not go on pointing at its fault record.
  const auto detach = [gpu](CUmodule borrowed) {
    const Gpu::Scope driver = gpu->enter();
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
    if (driver->cuModuleGetGlobal(&address, &bytes, borrowed, manifest::kFaultSymbol) != CUDA_SUCCESS) return;
    driver->cuMemsetD8Async(address, 0, bytes, nullptr);
    driver->cuStreamSynchronize(nullptr);
  };
  return std::make_unique<GpuProgram>(gpu, std::shared_ptr<CUmod_st>(module, detach), manifest);
}

RegisteredKernel find_registered_kernel(const std::shared_ptr<Gpu>& gpu, const void* stub) {
  if (cudaGetFuncBySymbol == nullptr) {
    throw LaunchError("cannot launch a kernel that is not registered: link with -lcudart, or use `oxide build`");
  }
  const Gpu::Scope driver = gpu->enter();
  CUfunction function = nullptr;
  // The runtime's error numbers are the driver's.
  gpu->check(static_cast<CUresult>(cudaGetFuncBySymbol(&function, stub)), "find a kernel's code for this GPU");

  RegisteredKernel kernel;
  const char* symbol = nullptr;
  gpu->check(driver->cuFuncGetName(&symbol, function), "read a kernel's name");
  gpu->check(driver->cuFuncGetModule(&kernel.module, function), "find a kernel's module");
  kernel.symbol = symbol;

  const Range text = find_global(*gpu, kernel.module, manifest::kManifestSymbol);
  if (text.empty()) throw LaunchError("cannot launch '" + kernel.symbol + "': it was compiled without the plugin");
  kernel.manifest.resize(text.size());
  copy_now(gpu, std::as_writable_bytes(std::span(kernel.manifest)), text.data());
  kernel.manifest.resize(std::strlen(kernel.manifest.c_str()));
  return kernel;
}

}  // namespace oxide::detail
