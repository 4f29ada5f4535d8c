// Times kernels.cu from oxide against the same file from nvcc, whose cubin is the argument.
#include <array>
#include <random>

#include "gpu_timer.hpp"
#include "kernels.oxide.hpp"

using namespace oxide;

namespace {

constexpr double kTarget = 0.97;

LaunchConfig tiles(int width, int height, Dim3 tile, Dim3 block) {
  return {.grid_dim = {(width + tile.x - 1) / tile.x, (height + tile.y - 1) / tile.y}, .block_dim = block};
}

template <class T>
T* peer_argument(const DeviceBuffer<T>& buffer) {
  return const_cast<T*>(buffer.data());
}
int peer_argument(int value) { return value; }

class Comparison {
 public:
  explicit Comparison(const char* cubin) {
    bench::check(cudaLibraryLoadFromFile(&peer_, cubin, nullptr, nullptr, 0, nullptr, nullptr, 0));
  }

  void sgemm(int m, int n, int k) {
    const auto a = random<float>(m * k, 4);
    const auto b = random<float>(k * n, 4);
    auto c = DeviceBuffer<float>::zeroed(stream_, m * n);
    size_ = std::to_string(m) + "×" + std::to_string(n) + "×" + std::to_string(k);
    const auto config = tiles(n, m, {16, 16}, {16, 16});
    compare("naive_sgemm", &Module::naive_sgemm, config, c, a, b, c, m, n, k);
    compare("tiled_sgemm", &Module::tiled_sgemm, config, c, a, b, c, m, n, k);
    compare("blocked_sgemm", &Module::blocked_sgemm, tiles(n, m, {128, 128}, 256), c, a, b, c, m, n, k);
  }

  void images(int width, int height) {
    const auto in = random<float>(width * height, 100);
    auto out = DeviceBuffer<float>::zeroed(stream_, in.len());
    size_ = std::to_string(width) + "×" + std::to_string(height);
    const auto config = tiles(width, height, {32, 8}, {32, 8});
    compare("stencil", &Module::stencil, config, out, in, out, width, height);
    compare("box_filter", &Module::box_filter, config, out, in, out, width, height);
    compare("transpose", &Module::transpose, tiles(width, height, {32, 32}, {32, 8}), out, in, out, width, height);
  }

  void vectors(int n) {
    const LaunchConfig resident{.grid_dim = 8 * context_.multiprocessor_count(), .block_dim = 256};
    const auto in = random<float>(n, 4);
    const auto bytes = random<unsigned char>(n, 256);
    const auto indices = random<int>(n, n);
    auto out = DeviceBuffer<float>::zeroed(stream_, n);
    auto counts = DeviceBuffer<unsigned>::zeroed(stream_, 256);
    size_ = std::to_string(n);
    compare("reduction", &Module::reduction, resident, out, in, out, n);
    compare("histogram", &Module::histogram, resident, counts, bytes, counts, n);
    compare("gather", &Module::gather, LaunchConfig::for_num_elems(n), out, in, indices, out, n);
    const int count = 27;
    const int sums = n / count;
    compare("gather_sum", &Module::gather_sum, LaunchConfig::for_num_elems(sums), out, in, indices, out, sums, count);
  }

 private:
  using Module = kernels::Module;

  template <class T>
  DeviceBuffer<T> random(std::size_t count, unsigned limit) {
    std::vector<T> values(count);
    for (T& value : values) value = static_cast<T>(engine_() % limit);
    return DeviceBuffer<T>::from_host(stream_, values);
  }

  /// The inputs are small integers, so the two results must be equal.
  template <class Method, class T, class... Arguments>
  void compare(const std::string& name, Method method, const LaunchConfig& config, DeviceBuffer<T>& result,
               Arguments&... arguments) {
    cudaKernel_t kernel = nullptr;
    bench::check(cudaLibraryGetKernel(&kernel, peer_, name.c_str()));
    std::tuple values{peer_argument(arguments)...};
    auto addresses = std::apply([](auto&... value) { return std::array{static_cast<void*>(&value)...}; }, values);
    const auto shape = [](Dim3 extents) { return dim3(extents.x, extents.y, extents.z); };

    const auto ours = [&] { (module_.*method)(stream_, config, arguments...); };
    const auto theirs = [&] {
      bench::check(cudaLaunchKernel(kernel, shape(config.grid_dim), shape(config.block_dim), addresses.data(), 0,
                                    stream_.native_handle()));
    };
    const auto result_of = [&](const auto& run) {
      result.zero(stream_);
      run();
      return result.to_host(stream_);
    };
    bench::require(result_of(ours) == result_of(theirs), name);
    bench::report({name + ", " + size_, "unchecked nvcc", bench::gpu_seconds(stream_.native_handle(), ours),
                   bench::gpu_seconds(stream_.native_handle(), theirs), kTarget});
  }

  Context context_{0};
  Stream stream_ = context_.new_stream();
  Module module_ = kernels::load(context_);
  cudaLibrary_t peer_ = nullptr;
  std::minstd_rand engine_;  // NOLINT(bugprone-random-generator-seed)
  std::string size_;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  if (!bench::has_gpu()) return 0;
  Comparison comparison(argv[1]);
  comparison.sgemm(4096, 4096, 4096);
  comparison.sgemm(1001, 1531, 777);
  comparison.sgemm(4096, 4096, 61);
  comparison.images(8192, 8192);
  comparison.images(3001, 1999);
  comparison.vectors(1 << 26);
  comparison.vectors(3'000'017);
}
