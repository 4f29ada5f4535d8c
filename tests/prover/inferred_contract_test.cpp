// Each kind of inferred clause admits the launch that the kernel was written for, and refuses one that breaks it.
#include <catch2/catch.hpp>
#include <climits>

#include "contract_kernels.oxide.hpp"

namespace {

using Catch::Contains;
using oxide::LaunchConfig;

struct Launches {
  oxide::Context context = oxide::Context::best_available();
  oxide::Stream stream = context.default_stream();
  contract_kernels::Module module = contract_kernels::load(context);
  oxide::DeviceBuffer<int> out = oxide::DeviceBuffer<int>::zeroed(stream, 256);

  int ones() const { return static_cast<int>(std::ranges::count(out.to_host(stream), 1)); }
};

LaunchConfig row(unsigned blocks, unsigned threads, unsigned shared_bytes = 0) {
  return {.grid_dim = {blocks}, .block_dim = {threads}, .shared_mem_bytes = shared_bytes};
}

}  // namespace

TEST_CASE_METHOD(Launches, "dimensions that a kernel never reads have extent 1") {
  CHECK_THROWS_AS(module.one_dimension(stream, {.grid_dim = {1, 2}, .block_dim = {32}}, out), oxide::LaunchError);
  CHECK_THROWS_WITH(module.row_for_each_block(stream, {.grid_dim = {1, 2}, .block_dim = {32, 2}}, out, 32),
                    Contains("blockDim.y == 1"));
  CHECK(ones() == 0);
  module.row_for_each_block(stream, {.grid_dim = {1, 2}, .block_dim = {32}}, out, 20);
  CHECK(ones() == 40);
}

TEST_CASE_METHOD(Launches, "index arithmetic fits its type") {
  CHECK_THROWS_WITH(module.row_for_each_block(stream, {.grid_dim = {1, 3}, .block_dim = {32}}, out, INT_MAX),
                    Contains("must not overflow"));
  CHECK_THROWS_WITH(module.transposes(stream, row(1, 32), out, 65536, 32768), Contains("must not overflow"));
  CHECK_THROWS_WITH(module.transposes(stream, row(1U << 22, 1024), out, 2, 2), Contains("gridDim.x"));
}

TEST_CASE_METHOD(Launches, "a bound follows the kernel's guards, not the lengths of its slices") {
  const auto large = oxide::DeviceBuffer<int>::zeroed(stream, 1 << 24);
  auto result = oxide::DeviceBuffer<int>::zeroed(stream, 1 << 20);
  CHECK_NOTHROW(module.product(stream, {.grid_dim = {1, 1}, .block_dim = {2, 2}}, large, large, result, 1024));
}

TEST_CASE_METHOD(Launches, "arithmetic that is meant to wrap is not limited") {
  CHECK_NOTHROW(module.hashes(stream, row(4096, 256), out, UINT_MAX));
  CHECK(ones() > 0);
}

TEST_CASE_METHOD(Launches, "sizes are not negative") {
  CHECK_THROWS_WITH(module.transposes(stream, row(1, 32), out, -2, -3), Contains("columns >= 0"));
  module.transposes(stream, row(1, 32), out, 2, 3);
  const std::vector<int> result = out.to_host(stream);
  CHECK(std::vector(result.begin(), result.begin() + 6) == std::vector{0, 3, 1, 4, 2, 5});
}

TEST_CASE_METHOD(Launches, "warp operations need whole warps") {
  CHECK_THROWS_WITH(module.whole_warps(stream, row(1, 48), out), Contains("whole warps"));
  module.whole_warps(stream, row(1, 64), out);
  CHECK(out.to_host(stream)[63] == 32);
}

TEST_CASE_METHOD(Launches, "a kernel that never asks for its block runs as one") {
  CHECK_THROWS_WITH(module.one_block(stream, row(2, 32), out), Contains("gridDim.x == 1"));
  module.one_block(stream, row(1, 32), out);
  CHECK(ones() == 32);
}

TEST_CASE_METHOD(Launches, "a block fits the arrays that its threads index") {
  CHECK_THROWS_WITH(module.tile_for_the_block(stream, row(1, 65), out), Contains("64 elements"));
  CHECK_THROWS_WITH(module.dynamic_tile(stream, row(1, 64, 255), out), Contains("dynamic shared memory"));
  module.tile_for_the_block(stream, row(1, 64), out);
  module.dynamic_tile(stream, row(2, 64, 256), out);
  CHECK(ones() == 128);
}

TEST_CASE_METHOD(Launches, "vectors are aligned") {
  CHECK_THROWS_WITH(module.vectors(stream, row(2, 8), out.view(1, 128), 32), Contains("16 bytes"));
  CHECK_THROWS_WITH(module.vectors(stream, row(2, 8), out, 30), Contains("columns % 4 == 0"));
  CHECK_NOTHROW(module.vectors(stream, row(2, 8), out.view(4, 128), 32));
}

TEST_CASE_METHOD(Launches, "clauses on 64-bit sizes stay within the grammar") {
  module.wide_planes(stream, row(1, 32), out, 2, 1, 2);
  CHECK(ones() == 128);
}
