// The bf16 GEMM of samples/wgmma_gemm, step by step, beside cuBLAS.
#include <cublas_v2.h>

#include <cmath>
#include <random>
#include <thread>

#include "gpu_timer.hpp"
#include "steps.oxide.hpp"

namespace {

using namespace oxide;
using Half = Swizzled<bf16>;

class Problem {
 public:
  Problem(const Context& ctx, cublasHandle_t cublas, unsigned side)
      : stream_(ctx.default_stream()), module_(steps::load(ctx)), cublas_(cublas), side_(side) {
    run_cublas();
    expected_ = c_.to_host(stream_);
  }

  /// `LoadedRows` is the height of b's box.
  template <std::uint32_t LoadedRows, class Kernel>
  void measure(const std::string& step, Kernel kernel, unsigned blocks, double target = 0) {
    const TensorMap<const Half, 64, 128> a(a_, {side_, side_});
    const TensorMap<const Half, 64, LoadedRows> b(b_, {side_, side_});
    const TensorMap<Half, 64, 16> c(c_, {side_, side_});
    const auto run = [&] {
      (module_.*kernel)(stream_, {.grid_dim = blocks, .block_dim = 288}, a, b, c, side_, side_, side_);
    };

    c_.zero(stream_);
    run();
    const auto close = [](float x, float y) { return std::abs(x - y) <= 0.01F * std::abs(y) + 0.01F; };
    bench::require(std::ranges::equal(c_.to_host(stream_), expected_, close), step);

    std::vector<double> ours;
    std::vector<double> theirs;
    for (int round = 0; round < 7; ++round) {
      ours.push_back(seconds_from_idle(run));
      theirs.push_back(seconds_from_idle([&] { run_cublas(); }));
    }
    bench::report({std::to_string(side_) + "³: " + step, "cuBLAS", bench::median(ours), bench::median(theirs), target});
  }

 private:
  /// A product of this size reaches the power limit, so every batch starts from the same rest.
  template <class Enqueue>
  double seconds_from_idle(Enqueue enqueue) const {
    std::this_thread::sleep_for(std::chrono::milliseconds(40));
    return bench::gpu_seconds(stream_.native_handle(), enqueue, 1);
  }

  DeviceBuffer<bf16> normal_matrix(unsigned seed) const {
    std::minstd_rand engine(seed);
    std::normal_distribution<float> normal;
    std::vector<bf16> values(std::size_t{side_} * side_);
    for (bf16& value : values) value = normal(engine);
    return DeviceBuffer<bf16>::from_host(stream_, values);
  }

  /// cuBLAS is column-major, so it is asked for the transpose, b * transpose(a).
  void run_cublas() {
    const float one = 1;
    const float zero = 0;
    const int n = static_cast<int>(side_);
    const auto status =
        cublasGemmEx(cublas_, CUBLAS_OP_T, CUBLAS_OP_N, n, n, n, &one, b_.data(), CUDA_R_16BF, n, a_.data(),
                     CUDA_R_16BF, n, &zero, c_.data(), CUDA_R_16BF, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    bench::require(status == CUBLAS_STATUS_SUCCESS, "cublasGemmEx");
  }

  Stream stream_;
  steps::Module module_;
  cublasHandle_t cublas_;
  unsigned side_;
  DeviceBuffer<bf16> a_ = normal_matrix(1);
  DeviceBuffer<bf16> b_ = normal_matrix(2);
  DeviceBuffer<bf16> c_ = DeviceBuffer<bf16>::zeroed(stream_, a_.len());
  std::vector<bf16> expected_;
};

/// The fewest blocks, in pairs, that take no more rounds of tiles than one block on every multiprocessor would.
unsigned resident(const Context& ctx, unsigned side) {
  const auto divide_up = [](unsigned a, unsigned b) { return (a + b - 1) / b; };
  const unsigned pairs = divide_up(side, 16 * 128) * 8 * divide_up(side, 256);
  return 2 * divide_up(pairs, divide_up(pairs, ctx.multiprocessor_count() / 2));
}

}  // namespace

int main() {
  const auto ctx = Context::best_available();
  if (ctx.architecture() != 90) {
    bench::skip("no sm_90 GPU");
    return 0;
  }
  cublasHandle_t cublas = nullptr;
  bench::require(cublasCreate(&cublas) == CUBLAS_STATUS_SUCCESS, "cublasCreate");

  using steps::Module;
  for (const unsigned side : {4096U, 8192U}) {
    Problem problem(ctx, cublas, side);
    const unsigned wide_tiles = side / 128 * (side / 256);
    problem.measure<128>("128 x 128 tiles", &Module::square_tiles, 2 * wide_tiles);
    problem.measure<256>("128 x 256 tiles", &Module::wide_tiles, wide_tiles);
    problem.measure<256>("in bands of 16", &Module::banded, wide_tiles);
    problem.measure<256>("persistent blocks", &Module::banded, resident(ctx, side));
    problem.measure<128>("multicast in clusters of 2", &Module::gemm, resident(ctx, side), 1);
  }
  // Sizes that it was not tuned for.
  for (const unsigned side : {1024U, 3000U, 6144U}) {
    Problem(ctx, cublas, side).measure<128>("the same kernel", &Module::gemm, resident(ctx, side));
  }
  cublasDestroy(cublas);
}
