#include "backend/backend.hpp"

#include <unistd.h>

#include <bit>
#include <chrono>
#include <future>
#include <new>
#include <oxide/host/error.hpp>

#include "backend/cpu/program.hpp"
#include "backend/cpu/worker.hpp"

namespace oxide::detail {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::align_val_t kAlignment{kAllocationAlignment};

std::byte* allocate_bytes(std::size_t bytes) {
  // The system may promise more than it has, and end the process when that is touched.
  const auto installed = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return bytes > installed ? nullptr : static_cast<std::byte*>(::operator new(bytes, kAlignment, std::nothrow));
}

void free_bytes(std::byte* memory) { ::operator delete(memory, kAlignment); }

/// What the queues of one context share.
struct Machine {
  Failure failure;
  std::atomic<std::size_t> allocated_bytes = 0;
};

class CpuMarker final : public Marker {
 public:
  CpuMarker(std::shared_ptr<Machine> machine, std::shared_future<Clock::time_point> time)
      : machine_(std::move(machine)), time_(std::move(time)) {}

  bool reached() const override {
    if (time_.wait_for(Clock::duration::zero()) != std::future_status::ready) return false;
    machine_->failure.check();
    return true;
  }

  void wait() const override {
    time_.wait();
    machine_->failure.check();
  }

  float milliseconds_since(const Marker& start) const override {
    const auto elapsed = time_.get() - static_cast<const CpuMarker&>(start).time_.get();
    return std::chrono::duration<float, std::milli>(elapsed).count();
  }

 private:
  std::shared_ptr<Machine> machine_;
  std::shared_future<Clock::time_point> time_;
};

/// Its nodes run one after another, which is one of the orders that the graph allows.
struct CpuRecording final : Recording {
  std::vector<std::function<void()>> jobs;
};

class CpuQueue final : public Queue {
 public:
  explicit CpuQueue(std::shared_ptr<Machine> machine) : machine_(std::move(machine)) {}

  void submit(const Command& command) override { push_unless_failed(to_job(command)); }

  void replay(const Recording& recording) override {
    push_unless_failed([&jobs = static_cast<const CpuRecording&>(recording).jobs] {
      for (const auto& job : jobs) job();
    });
  }

  std::shared_ptr<Marker> mark(bool /*timed*/) override {
    auto time = std::make_shared<std::promise<Clock::time_point>>();
    auto marker = std::make_shared<CpuMarker>(machine_, time->get_future());
    worker_.push([time] { time->set_value(Clock::now()); });
    return marker;
  }

  void follow(const std::shared_ptr<Marker>& marker) override {
    // Waits even after a failure, since memory is freed in this order.
    worker_.push([this, marker] { catch_failure([&] { marker->wait(); }); });
  }

  void sync() override { mark(false)->wait(); }

  std::byte* allocate(std::size_t bytes) override {
    std::byte* memory = allocate_bytes(bytes);
    if (memory != nullptr) machine_->allocated_bytes += bytes;
    return memory;
  }

  void free(Range memory) noexcept override {
    worker_.push([this, memory] {
      free_bytes(memory.data());
      machine_->allocated_bytes -= memory.size();
    });
  }

 private:
  template <class Job>
  void catch_failure(const Job& job) {
    try {
      job();
    } catch (const std::exception& error) {
      machine_->failure.set(error.what());
    }
  }

  void push_unless_failed(std::function<void()> job) {
    worker_.push([this, job = std::move(job)] {
      if (!machine_->failure.is_set()) catch_failure(job);
    });
  }

  std::shared_ptr<Machine> machine_;
  Worker worker_;
};

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(std::string name) : info_{.name = std::move(name)} {}

  const DeviceInfo& info() const override { return info_; }

  std::unique_ptr<Queue> create_queue() override { return std::make_unique<CpuQueue>(machine_); }
  std::unique_ptr<Queue> default_queue() override { return create_queue(); }
  std::unique_ptr<Queue> borrow_queue(void* /*handle*/) override {
    throw Error("cannot borrow a CUDA stream for the CPU executor");
  }

  std::shared_ptr<std::byte> allocate_host(MemoryKind /*kind*/, std::size_t bytes) override {
    std::byte* memory = allocate_bytes(bytes);
    return memory == nullptr ? nullptr : std::shared_ptr<std::byte>(memory, free_bytes);
  }
  std::size_t reserved_bytes() const override { return machine_->allocated_bytes; }
  void trim_pool() override {}

  std::unique_ptr<Program> load(const CodeImage& image, const manifest::Manifest& manifest) override {
    return load_cpu_program(image, manifest);
  }
  RegisteredKernel find_registered(const void* /*stub*/) override { refuse_cuda_runtime(); }
  std::unique_ptr<Program> borrow_program(CUmod_st* /*module*/, const manifest::Manifest& /*manifest*/) override {
    refuse_cuda_runtime();
  }

  std::unique_ptr<Recording> record(std::span<const GraphNode> nodes) override {
    auto recording = std::make_unique<CpuRecording>();
    for (const GraphNode& node : nodes) recording->jobs.push_back(to_job(*node.command));
    return recording;
  }

  DescriptorBytes encode(const cpu::TensorMap& tensor) const override { return std::bit_cast<DescriptorBytes>(tensor); }

 private:
  [[noreturn]] static void refuse_cuda_runtime() {
    throw DeviceError("this kernel has no code for the CPU: build the program with `oxide build --cpu`");
  }

  DeviceInfo info_;
  std::shared_ptr<Machine> machine_ = std::make_shared<Machine>();
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(std::string name) { return std::make_unique<CpuBackend>(std::move(name)); }

}  // namespace oxide::detail
