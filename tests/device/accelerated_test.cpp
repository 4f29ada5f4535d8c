// The operations that need sm_80 or later.
#include <array>

#include "ampere.oxide.hpp"
#include "blackwell.oxide.hpp"
#include "fixture.hpp"
#include "hopper.oxide.hpp"

using oxide::Swizzled;
using oxide::TensorMap;

namespace {

int small_integer(int i) { return i * 7 % 11 - 5; }
int other_small_integer(int i) { return i * 5 % 13 - 6; }

struct Hopper : Backend {
  bool unfit() const { return skipped(!ctx.is_gpu() || ctx.architecture() == 90, "sm_90 or the CPU executor"); }

  /// In a tensor of 8 x 4 x ... (or 32), only the part of the box that lies inside it may change.
  template <std::uint32_t... Box, class Kernel>
  void check_box(Kernel kernel, std::array<std::size_t, sizeof...(Box)> start) {
    constexpr std::array kBox{Box...};
    std::array<std::size_t, kBox.size()> extents{};
    extents.fill(4);
    extents[0] = kBox.size() == 1 ? 32 : 8;
    const int count = static_cast<int>(extents[0] << 2 * (kBox.size() - 1));
    const auto in = upload(iota<float>(count));
    auto out = zeros<float>(count);
    (hopper::load(ctx).*kernel)(stream, {.block_dim = 16}, TensorMap<const float, Box...>(in, extents),
                                TensorMap<float, Box...>(out, extents));
    const auto expected = table<float>(count, [&](int i) {
      for (std::size_t rest = i, d = 0; d < kBox.size(); rest /= extents[d++]) {
        if (rest % extents[d] - start[d] >= kBox[d]) return 0;
      }
      return i + 1000;
    });
    CHECK(out.to_host(stream) == expected);
  }

  template <class T, std::uint32_t Width, class Kernel>
  void check_pipeline(Kernel kernel, int filled, int taken) {
    const auto in = upload(iota<float>(Width * 16 * 10));
    auto out = zeros<float>(64);
    (hopper::load(ctx).*kernel)(stream, {.block_dim = 96, .shared_mem_bytes = 8192},
                                TensorMap<const T, Width, 16>(in, {Width, 160}), filled, taken, out);
    CHECK(out.to_host(stream) == table<float>(64, [&](int t) {
            return taken * (t * (Width / 4) + 1) + taken * (taken - 1) / 2 * Width * 16;
          }));
  }

  template <class T, std::uint32_t Depth, std::uint32_t Columns, class Kernel>
  void check_product(Kernel kernel) {
    const auto a = upload(table<T>(64 * Depth, small_integer));
    const auto b = upload(table<T>(Columns * Depth, other_small_integer));
    auto c = zeros<float>(64 * Columns);
    (hopper::load(ctx).*kernel)(stream, {.block_dim = 128}, TensorMap<const Swizzled<T>, Depth, 64>(a, {Depth, 64}),
                                TensorMap<const Swizzled<T>, Depth, Columns>(b, {Depth, Columns}), c);
    const auto expected = table<float>(64 * Columns, [](int i) {
      int sum = 0;
      for (std::uint32_t k = 0; k < Depth; ++k) {
        sum += small_integer(i / Columns * Depth + k) * other_small_integer(i % Columns * Depth + k);
      }
      return sum;
    });
    CHECK(c.to_host(stream) == expected);
  }
};

}  // namespace

TEST_CASE_METHOD(Backend, "asynchronous copies arrive group by group", "[ampere]") {
  if (skipped(!ctx.is_gpu() || ctx.architecture() >= 80, "sm_80 or the CPU executor")) return;
  const auto check = [&](auto kernel, int lanes) {
    auto out = zeros<float>(32 * lanes);
    (ampere::load(ctx).*kernel)(stream, kOneWarp, upload(iota<float>(64 * lanes)), out);
    CHECK(out.to_host(stream) ==
          table<float>(32 * lanes, [&](int i) { return (i ^ 16 * lanes) + (i + 32 * lanes) * 1000; }));
  };
  check(&ampere::Module::copy_4_bytes, 1);
  check(&ampere::Module::copy_8_bytes, 2);
  check(&ampere::Module::copy_16_bytes, 4);
}

TEST_CASE_METHOD(Backend, "a warp multiplies matrices", "[mma]") {
  if (skipped(ctx.architecture() >= 80, "an sm_80 GPU")) return;
  const auto kernel = GENERATE(&ampere::Module::warp_product_f16, &ampere::Module::warp_product_bf16);
  auto c = zeros<float>(256);
  (ampere::load(ctx).*kernel)(stream, kOneWarp, upload(table<float>(256, small_integer)),
                              upload(table<float>(256, other_small_integer)), c);
  const auto expected = table<float>(256, [](int i) {
    const int column = i % 16;
    int sum = 0;
    for (int k = 0; k < 16; ++k) {
      sum += small_integer(i - column + k) * other_small_integer(column < 8 ? k * 16 + column : column * 16 + k);
    }
    return sum;
  });
  CHECK(c.to_host(stream) == expected);
}

TEST_CASE_METHOD(Hopper, "a managed barrier waits by token and by parity", "[hopper]") {
  if (unfit()) return;
  const auto module = hopper::load(ctx);
  auto out = zeros<unsigned>(64);
  module.reverse_at_barrier(stream, {.block_dim = 64}, out);
  CHECK(out.to_host(stream) == table<unsigned>(64, [](int t) { return 63 - t; }));
  module.count_at_parity(stream, {.block_dim = 64}, out);
  CHECK(out.to_host(stream) == std::vector<unsigned>(64, 64));
}

TEST_CASE_METHOD(Hopper, "blocks read each other's shared memory in a cluster shaped at launch", "[hopper]") {
  if (unfit()) return;
  const int size = GENERATE(1, 2, 4);
  auto by_slice = zeros<unsigned>(256);
  auto by_element = zeros<unsigned>(256);
  hopper::load(ctx).read_next_block(stream, {.grid_dim = 8, .block_dim = 32, .cluster_dim = size}, by_slice,
                                    by_element);
  const auto expected =
      table<unsigned>(256, [&](int i) { return (i / 32 / size * size + (i / 32 + 1) % size) * 100 + i % 32; });
  CHECK(by_slice.to_host(stream) == expected);
  CHECK(by_element.to_host(stream) == expected);
}

TEST_CASE_METHOD(Hopper, "TMA moves boxes of one to five dimensions", "[hopper]") {
  if (unfit()) return;
  check_box<16>(&hopper::Module::move_box_1d, {4});
  check_box<4, 4>(&hopper::Module::move_box_2d, {4, 1});
  check_box<4, 2, 2>(&hopper::Module::move_box_3d, {4, 1, 2});
  check_box<4, 2, 1, 2>(&hopper::Module::move_box_4d, {4, 1, 2, 0});
  check_box<4, 1, 2, 1, 2>(&hopper::Module::move_box_5d, {4, 1, 2, 0, 3});
}

TEST_CASE_METHOD(Hopper, "a multicast reaches both blocks, with zeros outside the tensor", "[hopper]") {
  if (unfit()) return;
  const auto in = upload(iota<float>(32));
  auto out = upload(iota<float>(64));
  hopper::load(ctx).multicast(stream, {.grid_dim = 2, .block_dim = 32}, TensorMap<const float, 8, 4>(in, {8, 4}), out);
  CHECK(out.to_host(stream) == table<float>(64, [](int i) { return std::max(i % 32 - 8, 0); }));
}

TEST_CASE_METHOD(Hopper, "a pipeline delivers its tiles in order, in every swizzle", "[hopper]") {
  if (unfit()) return;
  check_pipeline<float, 8>(&hopper::Module::sum_plain_tiles, 10, 10);
  check_pipeline<Swizzled<float>, 8>(&hopper::Module::sum_tiles_swizzled_32, 10, 10);
  check_pipeline<Swizzled<float>, 16>(&hopper::Module::sum_tiles_swizzled_64, 10, 10);
  check_pipeline<Swizzled<float>, 32>(&hopper::Module::sum_tiles_swizzled_128, 10, 10);
}

TEST_CASE_METHOD(Hopper, "a pipeline closes with loads that nobody took", "[hopper]") {
  if (unfit()) return;
  check_pipeline<float, 8>(&hopper::Module::sum_plain_tiles, 0, 0);
  check_pipeline<float, 8>(&hopper::Module::sum_plain_tiles, 2, 0);
  check_pipeline<float, 8>(&hopper::Module::sum_plain_tiles, 7, 4);
}

TEST_CASE("only a pipeline's producer may fill it") {
  const Backend cpu{oxide::Context::cpu()};
  const auto in = cpu.zeros<float>(4);
  const auto produce_from = [&](unsigned thread) {
    hopper::load(cpu.ctx).produce_from(cpu.stream, kOneWarp, TensorMap<const float, 4>(in, {4}), thread);
    cpu.stream.sync();
  };
  CHECK_NOTHROW(produce_from(31));
  CHECK_THROWS_AS(produce_from(0), oxide::DeviceError);
}

TEST_CASE_METHOD(Hopper, "a warpgroup multiplies tiles of every swizzle", "[wgmma]") {
  if (skipped(ctx.architecture() == 90, "an sm_90 GPU")) return;
  check_product<oxide::f16, 16, 8>(&hopper::Module::product_16_8);
  check_product<oxide::bf16, 32, 24>(&hopper::Module::product_32_24);
  check_product<oxide::f16, 64, 64>(&hopper::Module::product_64_64);
}

TEST_CASE_METHOD(Hopper, "a warp stores its rows of a result", "[wgmma]") {
  if (skipped(ctx.architecture() == 90, "an sm_90 GPU")) return;
  auto out = zeros<float>(1024);
  hopper::load(ctx).store_results(stream, {.block_dim = 128}, out);
  CHECK(out.to_host(stream) == table<float>(1024, [](int i) { return i / 16 * 32 + 16 + i % 16; }));
}

TEST_CASE_METHOD(Backend, "each block either runs or is cancelled, once", "[blackwell]") {
  if (skipped(ctx.architecture() == 100, "an sm_100 GPU")) return;
  auto visits = zeros<std::uint32_t>(20'000);
  blackwell::load(ctx).steal_blocks(stream, {.grid_dim = visits.len(), .block_dim = 32}, visits);
  CHECK(visits.to_host(stream) == std::vector<std::uint32_t>(visits.len(), 32));
}
