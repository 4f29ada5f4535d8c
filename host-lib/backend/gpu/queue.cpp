#include "backend/gpu/queue.hpp"

#include <oxide/host/error.hpp>

#include "backend/gpu/program.hpp"

namespace oxide::detail {
namespace {

class GpuMarker final : public Marker {
 public:
  GpuMarker(std::shared_ptr<Gpu> gpu, bool timed)
      : gpu_(std::move(gpu)), event_(gpu_->take_event(timed)), timed_(timed) {}
  ~GpuMarker() override { gpu_->return_event(event_, timed_); }

  bool reached() const override {
    const CUresult result = gpu_->enter()->cuEventQuery(event_);
    if (result != CUDA_ERROR_NOT_READY) gpu_->check(result, "query an event");
    return result == CUDA_SUCCESS;
  }

  void wait() const override { gpu_->check(gpu_->enter()->cuEventSynchronize(event_), "wait for an event"); }

  float milliseconds_since(const Marker& start) const override {
    float milliseconds = 0;
    gpu_->check(gpu_->enter()->cuEventElapsedTime(&milliseconds, start.native_handle(), event_), "time two events");
    return milliseconds;
  }

  CUevent_st* native_handle() const override { return event_; }

 private:
  std::shared_ptr<Gpu> gpu_;
  CUevent event_;
  bool timed_;
};

class GpuQueue final : public Queue {
 public:
  GpuQueue(std::shared_ptr<Gpu> gpu, std::shared_ptr<CUstream_st> stream)
      : gpu_(std::move(gpu)), stream_(std::move(stream)) {}

  void refuse_if_captured() const override {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    gpu_->check(gpu_->enter()->cuStreamIsCapturing(stream_.get(), &status), "use a borrowed stream");
    if (status != CU_STREAM_CAPTURE_STATUS_NONE)
      throw LaunchError("cannot use a stream while it is being captured: make the graph with record()");
  }

  void submit(const Command& command) override {
    std::visit([this](const auto& each) { run(each); }, command);
  }

  void replay(const Recording& recording) override {
    gpu_->check(gpu_->enter()->cuGraphLaunch(recording.native_handle(), stream_.get()), "launch a graph");
  }

  std::shared_ptr<Marker> mark(bool timed) override {
    auto marker = std::make_shared<GpuMarker>(gpu_, timed);
    gpu_->check(gpu_->enter()->cuEventRecord(marker->native_handle(), stream_.get()), "record an event");
    return marker;
  }

  void follow(const std::shared_ptr<Marker>& marker) override {
    gpu_->check(gpu_->enter()->cuStreamWaitEvent(stream_.get(), marker->native_handle(), CU_EVENT_WAIT_DEFAULT),
                "make a stream wait");
  }

  void sync() override { gpu_->check(gpu_->enter()->cuStreamSynchronize(stream_.get()), "wait for a stream"); }

  std::byte* allocate(std::size_t bytes) override {
    CUdeviceptr address = 0;
    const CUresult result = gpu_->enter()->cuMemAllocFromPoolAsync(&address, bytes, gpu_->pool(), stream_.get());
    if (result == CUDA_ERROR_OUT_OF_MEMORY) return nullptr;
    gpu_->check(result, "allocate device memory");
    return reinterpret_cast<std::byte*>(address);
  }

  void free(Range memory) noexcept override {
    gpu_->enter()->cuMemFreeAsync(device_pointer(memory.data()), stream_.get());
  }

  CUstream_st* native_handle() const override { return stream_.get(); }

 private:
  void run(const Launch& launch) { static_cast<GpuFunction*>(launch.function)->launch(launch, stream_.get()); }

  void run(const Copy& copy) {
    gpu_->check(gpu_->enter()->cuMemcpyAsync(device_pointer(copy.destination.data()), device_pointer(copy.source),
                                             copy.destination.size(), stream_.get()),
                "copy memory");
  }

  void run(const Zero& zero) {
    gpu_->check(gpu_->enter()->cuMemsetD8Async(device_pointer(zero.destination.data()), 0, zero.destination.size(),
                                               stream_.get()),
                "zero memory");
  }

  std::shared_ptr<Gpu> gpu_;
  std::shared_ptr<CUstream_st> stream_;
};

class GpuRecording final : public Recording {
 public:
  GpuRecording(std::shared_ptr<Gpu> gpu, std::span<const GraphNode> nodes) : gpu_(std::move(gpu)) {
    const Gpu::Scope driver = gpu_->enter();
    CUgraph graph = nullptr;
    gpu_->check(driver->cuGraphCreate(&graph, 0), "make a graph");
    const std::unique_ptr<CUgraph_st, decltype(&cuGraphDestroy)> owner(graph, driver->cuGraphDestroy);

    std::vector<CUgraphNode> added;
    for (const GraphNode& node : nodes) {
      std::vector<CUgraphNode> after;
      after.reserve(node.after.size());
      for (const std::size_t position : node.after) after.push_back(added[position]);
      added.push_back(std::visit([&](const auto& command) { return add(graph, after, command); }, *node.command));
    }
    gpu_->check(driver->cuGraphInstantiateWithFlags(&executable_, graph, 0), "instantiate a graph");
  }
  ~GpuRecording() override { gpu_->enter()->cuGraphExecDestroy(executable_); }

  CUgraphExec_st* native_handle() const override { return executable_; }

 private:
  static CUgraphNode add(CUgraph graph, std::span<const CUgraphNode> after, const Launch& launch) {
    return static_cast<GpuFunction*>(launch.function)->add_to(graph, after, launch);
  }

  CUgraphNode add(CUgraph graph, std::span<const CUgraphNode> after, const Copy& copy) const {
    CUDA_MEMCPY3D parameters{.srcMemoryType = CU_MEMORYTYPE_UNIFIED, .dstMemoryType = CU_MEMORYTYPE_UNIFIED};
    parameters.srcDevice = device_pointer(copy.source);
    parameters.dstDevice = device_pointer(copy.destination.data());
    parameters.WidthInBytes = copy.destination.size();
    parameters.Height = parameters.Depth = 1;
    CUgraphNode node = nullptr;
    gpu_->check(gpu_->enter()->cuGraphAddMemcpyNode(&node, graph, after.data(), after.size(), &parameters,
                                                    gpu_->info().native_handle),
                "record a copy");
    return node;
  }

  CUgraphNode add(CUgraph graph, std::span<const CUgraphNode> after, const Zero& zero) const {
    const CUDA_MEMSET_NODE_PARAMS parameters{.dst = device_pointer(zero.destination.data()),
                                             .elementSize = 1,
                                             .width = zero.destination.size(),
                                             .height = 1};
    CUgraphNode node = nullptr;
    gpu_->check(gpu_->enter()->cuGraphAddMemsetNode(&node, graph, after.data(), after.size(), &parameters,
                                                    gpu_->info().native_handle),
                "record the zeroing of memory");
    return node;
  }

  std::shared_ptr<Gpu> gpu_;
  CUgraphExec executable_ = nullptr;
};

}  // namespace

std::unique_ptr<Queue> create_gpu_queue(const std::shared_ptr<Gpu>& gpu) {
  CUstream stream = nullptr;
  gpu->check(gpu->enter()->cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), "make a stream");
  const auto destroy = [gpu](CUstream created) { gpu->enter()->cuStreamDestroy(created); };
  return std::make_unique<GpuQueue>(gpu, std::shared_ptr<CUstream_st>(stream, destroy));
}

std::unique_ptr<Queue> borrow_gpu_queue(const std::shared_ptr<Gpu>& gpu, CUstream stream) {
  // That handle names another stream in each thread, so the order of the work on it is not known.
  if (stream == CU_STREAM_PER_THREAD) throw Error("cannot borrow the per-thread default stream: create a stream");
  CUcontext context = nullptr;
  gpu->check(gpu->enter()->cuStreamGetCtx(stream, &context), "borrow a stream");
  if (context != gpu->info().native_handle) throw Error("cannot borrow a stream of another context");
  return std::make_unique<GpuQueue>(gpu, std::shared_ptr<CUstream_st>(stream, [](CUstream) {}));
}

std::unique_ptr<Recording> record_gpu_graph(const std::shared_ptr<Gpu>& gpu, std::span<const GraphNode> nodes) {
  return std::make_unique<GpuRecording>(gpu, nodes);
}

}  // namespace oxide::detail
