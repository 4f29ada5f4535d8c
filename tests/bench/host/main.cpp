// What the host library costs beside the driver's own calls. All times are by the wall clock, and include the last
// wait.
#include <cuda.h>

#include <atomic>
#include <cstdlib>
#include <numeric>

#include "gpu_timer.hpp"
#include "kernels.oxide.hpp"

namespace {

using namespace oxide;

std::atomic<long> heap_allocations = 0;

template <class Function>
Function* driver_function(const char* name) {
  void* function = nullptr;
  bench::check(cudaGetDriverEntryPointByVersion(name, &function, CUDA_VERSION, cudaEnableDefault));
  return reinterpret_cast<Function*>(function);
}
#define DRIVER_FUNCTION(name) driver_function<decltype(name)>(#name)

void check(CUresult result) { bench::require(result == CUDA_SUCCESS, "a driver call failed"); }

/// Takes turns between the two, because the host's speed drifts. Each run does `repeats` of the work.
template <class Ours, class Peer>
void compare(bench::Row row, int repeats, const Ours& ours, const Peer& peer) {
  std::vector<double> our_seconds;
  std::vector<double> peer_seconds;
  for (int turn = 0; turn < 9; ++turn) {
    our_seconds.push_back(bench::wall_seconds(ours, 3));
    peer_seconds.push_back(bench::wall_seconds(peer, 3));
  }
  row.seconds = bench::median(our_seconds) / repeats;
  row.peer_seconds = bench::median(peer_seconds) / repeats;
  bench::report(row);
}

class Launches {
 public:
  explicit Launches(const Stream& stream) : stream_(stream), module_(kernels::load(stream.context())) {}

  /// The launcher remembers the last launch that it accepted, so swapping two arguments each time is its slower case.
  void single(bool swaps) {
    constexpr int kRepeats = 2000;
    CUfunction function = nullptr;
    check(
        DRIVER_FUNCTION(cuModuleGetFunction)(&function, module_.loaded_module().native_handle(), kernels::kSymbols[0]));
    SliceArg<const int> a = a_;
    SliceArg<const int> b = b_;
    SliceArg<int> total = total_;
    void* parameters[] = {&a, &b, &total};
    const CUlaunchConfig config{1, 1, 1, kLength, 1, 1, 0, stream_.native_handle()};
    const auto launch_bare = DRIVER_FUNCTION(cuLaunchKernelEx);

    compare(
        {.work = swaps ? "A checked launch, new arguments each time" : "A checked launch, repeated",
         .peer = "cuLaunchKernelEx",
         .target = 0.91},
        kRepeats, [&] { launch_checked(kRepeats, swaps); },
        [&] {
          for (int i = 0; i < kRepeats; ++i) check(launch_bare(&config, function, parameters, nullptr));
          finish(kRepeats);
        });
    const long before = heap_allocations;
    launch_checked(kRepeats, swaps);
    const bool has_allocated = heap_allocations != before;
    bench::require(!has_allocated, "a launch allocates");
  }

  void chain() {
    constexpr int kKernels = 100;
    constexpr int kRepeats = 20;
    DeviceOperation chain;
    for (int i = 0; i < kKernels; ++i) chain = chain.and_then(module_.accumulate_async(kConfig, a_, b_, total_));
    const Graph graph = chain.record();
    compare(
        {.work = "A recorded chain of 100 small kernels", .peer = "launching them", .target = 2}, kRepeats,
        [&] {
          for (int i = 0; i < kRepeats; ++i) graph.launch(stream_);
          finish(kRepeats * kKernels);
        },
        [&] { launch_checked(kRepeats * kKernels); });
  }

  void verify() const { bench::require(total_.to_host(stream_) == std::vector(kLength, launched_), "the total"); }

 private:
  static constexpr unsigned kLength = 256;
  static constexpr LaunchConfig kConfig = LaunchConfig::for_num_elems(kLength);

  void launch_checked(int count, bool swaps = false) {
    for (int i = 0; i < count; ++i) {
      const bool is_swapped = swaps && i % 2 == 1;
      module_.accumulate(stream_, kConfig, is_swapped ? b_ : a_, is_swapped ? a_ : b_, total_);
    }
    finish(count);
  }

  void finish(int launches) {
    stream_.sync();
    launched_ += launches;
  }

  Stream stream_;
  kernels::Module module_;
  DeviceBuffer<int> a_ = DeviceBuffer<int>::from_host(stream_, std::vector(kLength, 1));
  DeviceBuffer<int> b_ = DeviceBuffer<int>::from_host(stream_, std::vector(kLength, 1));
  DeviceBuffer<int> total_ = DeviceBuffer<int>::zeroed(stream_, kLength);
  int launched_ = 0;
};

void allocation(const Stream& stream) {
  constexpr std::size_t kBytes = 1 << 20;
  constexpr int kRepeats = 100;
  const auto allocate = DRIVER_FUNCTION(cuMemAlloc);
  const auto release = DRIVER_FUNCTION(cuMemFree);
  compare(
      {.work = "Allocate 1 MiB, free it and sync", .peer = "cuMemAlloc", .target = 20}, kRepeats,
      [&] {
        for (int i = 0; i < kRepeats; ++i) {
          DeviceBuffer<std::byte>::uninitialized(stream, kBytes);
          stream.sync();
        }
      },
      [&] {
        for (int i = 0; i < kRepeats; ++i) {
          CUdeviceptr memory = 0;
          check(allocate(&memory, kBytes));
          check(release(memory));
          stream.sync();
        }
      });
}

void transfers(const Stream& stream) {
  constexpr std::size_t kBytes = std::size_t{256} << 20;
  std::vector<int> values(kBytes / sizeof(int));
  std::iota(values.begin(), values.end(), 0);
  std::vector<int> returned(values.size());
  auto ours = DeviceBuffer<int>::uninitialized(stream, values.size());
  void* theirs = nullptr;
  bench::check(cudaMalloc(&theirs, kBytes));

  compare(
      {.work = "from_host, 256 MiB", .peer = "cudaMemcpy", .target = 2}, 1,
      [&] {
        ours = DeviceBuffer<int>::from_host(stream, values);
        stream.sync();
      },
      [&] {
        bench::check(cudaMemcpy(theirs, values.data(), kBytes, cudaMemcpyHostToDevice));
        bench::check(cudaDeviceSynchronize());
      });
  bench::require(ours.to_host(stream) == values, "the round trip");
  compare(
      {.work = "copy_to_host, 256 MiB", .peer = "cudaMemcpy"}, 1, [&] { ours.copy_to_host(stream, returned); },
      [&] { bench::check(cudaMemcpy(returned.data(), theirs, kBytes, cudaMemcpyDeviceToHost)); });
  bench::check(cudaFree(theirs));
}

}  // namespace

void* operator new(std::size_t bytes) {
  heap_allocations.fetch_add(1, std::memory_order_relaxed);
  if (void* memory = std::malloc(bytes)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

int main() {
  if (!bench::has_gpu()) return 0;
  const Stream stream = Context(0).new_stream();
  Launches launches(stream);
  launches.single(/*swaps=*/false);
  launches.single(/*swaps=*/true);
  launches.chain();
  launches.verify();
  allocation(stream);
  transfers(stream);
}
