#include "backend/backend.hpp"

#include <array>
#include <bit>
#include <oxide/host/error.hpp>

#include "backend/gpu/pinned.hpp"
#include "backend/gpu/program.hpp"
#include "backend/gpu/queue.hpp"

namespace oxide::detail {
namespace {

/// Loads and stores only move bytes, so the size of an element is all that matters.
CUtensorMapDataType data_type(std::uint64_t element_size) {
  constexpr std::array kTypes{CU_TENSOR_MAP_DATA_TYPE_UINT8, CU_TENSOR_MAP_DATA_TYPE_UINT16,
                              CU_TENSOR_MAP_DATA_TYPE_UINT32, CU_TENSOR_MAP_DATA_TYPE_UINT64};
  return kTypes.at(std::countr_zero(element_size));
}

CUtensorMapSwizzle swizzle(std::uint32_t bytes) {
  if (bytes == 0) return CU_TENSOR_MAP_SWIZZLE_NONE;
  if (bytes == 32) return CU_TENSOR_MAP_SWIZZLE_32B;
  return bytes == 64 ? CU_TENSOR_MAP_SWIZZLE_64B : CU_TENSOR_MAP_SWIZZLE_128B;
}

class GpuBackend final : public Backend {
 public:
  explicit GpuBackend(int ordinal) : gpu_(std::make_shared<Gpu>(ordinal)) {}

  const DeviceInfo& info() const override { return gpu_->info(); }

  std::unique_ptr<Queue> create_queue() override { return create_gpu_queue(gpu_); }
  std::unique_ptr<Queue> default_queue() override { return borrow_gpu_queue(gpu_, nullptr); }
  std::unique_ptr<Queue> borrow_queue(void* handle) override {
    return borrow_gpu_queue(gpu_, static_cast<CUstream>(handle));
  }

  std::shared_ptr<std::byte> allocate_host(MemoryKind kind, std::size_t bytes) override {
    if (kind == MemoryKind::Pinned) return pinned_->allocate(bytes);
    // Without it, the host faults on touching any managed memory while any kernel runs.
    if (gpu_->attribute(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS) == 0) {
      throw DeviceError(info().name + " cannot share managed memory with the host while it runs: use a PinnedBuffer");
    }
    CUdeviceptr address = 0;
    const CUresult result = gpu_->enter()->cuMemAllocManaged(&address, bytes, CU_MEM_ATTACH_GLOBAL);
    if (result == CUDA_ERROR_OUT_OF_MEMORY) return nullptr;
    gpu_->check(result, "allocate managed memory");
    return {reinterpret_cast<std::byte*>(address),
            [gpu = gpu_](std::byte* memory) { gpu->enter()->cuMemFree(device_pointer(memory)); }};
  }

  std::size_t reserved_bytes() const override {
    cuuint64_t bytes = 0;
    gpu_->check(gpu_->enter()->cuMemPoolGetAttribute(gpu_->pool(), CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &bytes),
                "measure the pool");
    return bytes;
  }

  void trim_pool() override {
    pinned_->trim();
    gpu_->check(gpu_->enter()->cuMemPoolTrimTo(gpu_->pool(), 0), "trim the pool");
  }

  void share_memory_with(const Backend& other) override {
    const Gpu& peer = *static_cast<const GpuBackend&>(other).gpu_;
    const Gpu::Scope driver = gpu_->enter();
    int reachable = 0;
    gpu_->check(driver->cuDeviceCanAccessPeer(&reachable, peer.device(), gpu_->device()), "query peer access");
    if (reachable == 0) return;
    const CUmemAccessDesc access{{.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = peer.info().ordinal},
                                 CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    gpu_->check(driver->cuMemPoolSetAccess(gpu_->pool(), &access, 1), "share the pool with another GPU");
  }

  std::unique_ptr<Program> load(const CodeImage& image, const manifest::Manifest& manifest) override {
    return load_gpu_program(gpu_, image, manifest);
  }
  RegisteredKernel find_registered(const void* stub) override { return find_registered_kernel(gpu_, stub); }
  std::unique_ptr<Program> borrow_program(CUmod_st* module, const manifest::Manifest& manifest) override {
    return borrow_gpu_program(gpu_, module, manifest);
  }

  std::unique_ptr<Recording> record(std::span<const GraphNode> nodes) override { return record_gpu_graph(gpu_, nodes); }

  DescriptorBytes encode(const cpu::TensorMap& tensor) const override {
    if (info().architecture < 90) throw DeviceError("TMA needs sm_90 or later, which " + info().name + " is not");
    constexpr std::array<cuuint32_t, 5> kEveryElement{1, 1, 1, 1, 1};
    CUtensorMap encoded{};
    gpu_->check(gpu_->enter()->cuTensorMapEncodeTiled(&encoded, data_type(tensor.strides[0]), tensor.rank, tensor.data,
                                                      tensor.extents.data(), &tensor.strides[1], tensor.box.data(),
                                                      kEveryElement.data(), CU_TENSOR_MAP_INTERLEAVE_NONE,
                                                      swizzle(tensor.swizzle_bytes), CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                                                      CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),
                "make a TMA descriptor");
    return std::bit_cast<DescriptorBytes>(encoded);
  }

 private:
  std::shared_ptr<Gpu> gpu_;
  std::shared_ptr<PinnedPool> pinned_ = std::make_shared<PinnedPool>(gpu_);
};

}  // namespace

std::unique_ptr<Backend> make_gpu_backend(int ordinal) { return std::make_unique<GpuBackend>(ordinal); }

}  // namespace oxide::detail
