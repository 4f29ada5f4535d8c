#include <climits>
#include <cstdint>

#include "fixture.hpp"

namespace oxide::test {
namespace {

template <class... Arguments>
constexpr bool kAddTakes = requires(const host_kernels::Module& module, const Stream& stream, Arguments... arguments) {
  module.add(stream, LaunchConfig{}, arguments...);
};
static_assert(kAddTakes<const Buffer&, DeviceView<const unsigned>, Buffer&>);
static_assert(kAddTakes<PinnedBuffer<unsigned>&, DeviceBox<unsigned>&, const DeviceView<unsigned>&>);
static_assert(!kAddTakes<Buffer&, Buffer&, const Buffer&>);
static_assert(!kAddTakes<Buffer&, Buffer&, DeviceView<const unsigned>>);
static_assert(!kAddTakes<DeviceBuffer<int>&, Buffer&, Buffer&>);
static_assert(!kAddTakes<Values&, Buffer&, Buffer&>);
static_assert(!kAddTakes<Buffer&, Buffer&>);
static_assert(!std::is_convertible_v<const Buffer&, DeviceView<unsigned>>);
static_assert(!std::is_convertible_v<const TensorMap<const unsigned, 4>&, TmaDescriptor<unsigned, 4>>);

}  // namespace

TEST_CASE_METHOD(Fixture, "a launch gives its result at any length", "[contract]") {
  const std::size_t count = GENERATE(0, 1, 255, 256, 257, 10'000);
  const Buffer a = buffer(iota(count));
  const Buffer b = buffer(Values(count, 5));
  Buffer sum = zeros(count);
  module.add(stream, over(count), a, b, sum);
  CHECK(sum.to_host(stream) == iota(count, 5));
}

TEST_CASE_METHOD(Fixture, "for_num_elems fits the kernel", "[contract]") {
  Buffer out = zeros(1000);
  module.exact_block(stream, over(1000), out);
  CHECK(out.to_host(stream) == Values(1000, 96));
  module.bounded_block(stream, over(1000), out);
  CHECK(out.to_host(stream) == Values(1000, 64));
  module.fixed_cluster(stream, over(700), out.view(0, 700));
  CHECK(out.view(0, 700).to_host(stream) == Values(700, 2));
  CHECK_NOTHROW(module.exact_block(stream, over(0), out));

  LaunchConfig changed = over(1000);
  changed.block_dim = 32;
  module.report_shape(stream, changed, out.view(0, 1), out.view(1, 1));
  CHECK(out.view(0, 2).to_host(stream) == Values{4, 32});
}

TEST_CASE_METHOD(Fixture, "a wrong shape is refused, and nothing runs", "[contract]") {
  Buffer out = zeros(64);
  const auto step = [&](const LaunchConfig& config) { module.step(stream, config, out, times_plus(1, 1)); };
  CHECK_REFUSED(step({.block_dim = 0}), "kernel 'step': the block 0 x 1 x 1");
  CHECK_REFUSED(step({.block_dim = 1025}), "the block 1025 x 1 x 1");
  CHECK_REFUSED(step({.block_dim = {1 << 22, 1 << 21, 1 << 21}}), "is not between");
  CHECK_REFUSED(step({.block_dim = {64, 32}}), "2048 threads");
  CHECK_REFUSED(step({.grid_dim = -1}), "larger than");
  CHECK_REFUSED(step({.grid_dim = (std::uint64_t{1} << 32) + 1}), "larger than");
  CHECK_REFUSED(step(over(SIZE_MAX)), "larger than");
  CHECK_REFUSED(step({.shared_mem_bytes = std::size_t{1} << 32}), "dynamic shared memory");
  CHECK_REFUSED(module.exact_block(stream, {.block_dim = 64}, out), "must be 96 x 1 x 1, not 64 x 1 x 1");
  CHECK_REFUSED(module.bounded_block(stream, {.block_dim = 65}, out), "launch_bounds allow 64");
  CHECK(out.to_host(stream) == Values(64, 0));
}

TEST_CASE_METHOD(Fixture, "a dimension that the proof ruled out is refused", "[contract]") {
  Buffer out = zeros(64);
  CHECK_REFUSED(module.step(stream, {.block_dim = {8, 8}}, out, times_plus(1, 1)), "along y must be 1");
  CHECK_REFUSED(module.step(stream, {.grid_dim = {1, 1, 2}}, out, times_plus(1, 1)), "along z must be 1");
}

TEST_CASE_METHOD(Fixture, "what the proof inferred is enforced, with its reason", "[contract]") {
  Buffer out = zeros(8);
  CHECK_REFUSED(module.fill_vectors(stream, over(1), out.view(1, 4)), "is required, because");
  CHECK_REFUSED(module.narrow_index(stream, {.grid_dim = (1 << 22) + 1, .block_dim = 1024}, out),
                "is required, because");
  CHECK_REFUSED(module.swap_lanes(stream, {.block_dim = 33}, out), "blockDim.x = 33");
  module.narrow_index(stream, over(8), out);
  module.swap_lanes(stream, {.block_dim = 32}, out.view(0, 2));
  module.fill_vectors(stream, over(1), out.view(4, 4));
  CHECK(out.to_host(stream) == Values{1, 0, 2, 3, 1, 1, 1, 1});
}

TEST_CASE_METHOD(Fixture, "a written slice may touch another, but not overlap it", "[contract]") {
  Buffer all = buffer(iota(12));
  const auto add = [&](std::size_t a, std::size_t b, std::size_t sum) {
    module.add(stream, over(4), all.view(a, 4), all.view(b, 4), all.view(sum, 4));
  };
  CHECK_REFUSED(add(0, 4, 4), "it writes 'sum', which overlaps 'b'");
  CHECK_REFUSED(add(0, 0, 3), "overlaps 'a'");
  CHECK_REFUSED(add(8, 8, 5), "overlaps 'a'");
  const auto alias = DeviceView<unsigned>::from_raw(context, all.data() + 1, 4);
  CHECK_REFUSED(module.add(stream, over(4), all.view(0, 4), all.view(8, 4), alias), "overlaps 'a'");
  CHECK_NOTHROW(module.report_shape(stream, over(1), all.view(3, 0), all.view(3, 0)));
  add(0, 1, 5);
  CHECK(all.to_host(stream) == Values{0, 1, 2, 3, 4, 1, 3, 5, 7, 9, 10, 11});
}

TEST_CASE_METHOD(Fixture, "an accepted launch vouches for no other", "[contract]") {
  Buffer out = zeros(24);
  const SliceArg<unsigned> kept = out;
  module.expecting(stream, over(24), kept, 2, 3, 4);
  for (int attempt = 0; attempt < 2; ++attempt) {
    CHECK_REFUSED(module.expecting(stream, over(24), kept, 2, 3, 5), "it expects");
  }
  module.expecting(stream, over(24), kept, 2, 3, 4);
  CHECK_REFUSED(module.expecting(stream, {.block_dim = 0}, kept, 2, 3, 4), "the block");
  module.expecting(stream, over(24), kept, 2, 3, 4);
  out = {};
  CHECK_REFUSED(module.expecting(stream, over(24), kept, 2, 3, 4), "has been dropped");
}

TEST_CASE_METHOD(Fixture, "a misaligned view is refused", "[contract]") {
  auto bytes = DeviceBuffer<std::byte>::zeroed(stream, 64);
  const auto view = DeviceView<unsigned>::from_raw(context, reinterpret_cast<unsigned*>(bytes.data() + 2), 4);
  CHECK_REFUSED(module.step(stream, over(4), view, times_plus(1, 1)), "'values' is not aligned to 4 bytes");
}

TEST_CASE_METHOD(Fixture, "another context's buffer or stream is refused", "[contract]") {
  const Stream foreign = Context::cpu().default_stream();
  Buffer theirs = Buffer::zeroed(foreign, 4);
  Buffer ours = zeros(4);
  CHECK_REFUSED(module.step(stream, over(4), theirs, times_plus(1, 1)), "'values' belongs to another context");
  CHECK_REFUSED(module.step(foreign, over(4), ours, times_plus(1, 1)), "the stream belongs to another context");
  CHECK_REFUSED(module.set_factor(foreign, 1), "another context");
  CHECK_REFUSED(theirs.to_host(stream), "another context");
  CHECK_REFUSED(theirs.zero(stream), "another context");
}

TEST_CASE_METHOD(Fixture, "expects is read over mathematical integers", "[contract]") {
  Buffer out = zeros(24);
  const auto launch = [&](unsigned long long rows, unsigned long long columns, int depth) {
    module.expecting(stream, over(24), out, rows, columns, depth);
  };
  CHECK_REFUSED(launch(2, 3, 5), "out.len() = 24");
  CHECK_REFUSED(launch(2, 3, -4), "depth = -4");
  // These products are 24 modulo 2^64 and 2^128.
  CHECK_REFUSED(launch((1ULL << 63) + 3, 2, 4), "it expects");
  CHECK_REFUSED(launch(ULLONG_MAX, ULLONG_MAX, 24), "it expects");
  CHECK(out.to_host(stream) == Values(24, 0));
  launch(2, 3, 4);
  CHECK(out.to_host(stream) == Values(24, 1));
}

TEST_CASE_METHOD(Fixture, "a cluster comes from the attribute or the launch", "[contract]") {
  Buffer out = zeros(4);
  module.any_cluster(stream, {.grid_dim = 4, .cluster_dim = 4}, out);
  CHECK(out.to_host(stream) == Values(4, 4));
  module.any_cluster(stream, {.grid_dim = 4}, out);
  CHECK(out.to_host(stream) == Values(4, 1));
  CHECK_REFUSED(module.any_cluster(stream, {.grid_dim = 6, .cluster_dim = 4}, out), "not a multiple of the cluster");
  CHECK_REFUSED(module.any_cluster(stream, {.grid_dim = 32, .cluster_dim = 32}, out), "from 1 to 16");
  CHECK_REFUSED(module.any_cluster(stream, {.cluster_dim = 0}, out), "from 1 to 16");
  CHECK_REFUSED(module.fixed_cluster(stream, {.grid_dim = 3}, out), "not a multiple of the cluster");
  CHECK_REFUSED(module.fixed_cluster(stream, {.grid_dim = 4, .cluster_dim = 4}, out), "must be 2 x 1 x 1");
}

TEST_CASE_METHOD(Fixture, "the largest cooperative grid runs, and a larger one is refused", "[contract]") {
  const std::uint32_t most = module.reverse_in_place_max_blocks();
  Buffer values = buffer(iota(std::size_t{most} * 64));
  CHECK_REFUSED(module.reverse_in_place(stream, {.grid_dim = most + 1, .block_dim = 64}, values), "fit at once");
  module.reverse_in_place(stream, {.grid_dim = most, .block_dim = 64}, values);
  const Values forwards = iota(values.len());
  CHECK(values.to_host(stream) == Values(forwards.rbegin(), forwards.rend()));
}

TEST_CASE_METHOD(Fixture, "large shared memory needs no opting in", "[contract]") {
  auto length = DeviceBox<unsigned>::zeroed(stream);
  module.shared_length(stream, {.shared_mem_bytes = 96'000}, length);
  CHECK(length.to_host(stream) == 24'000);
  CHECK_REFUSED(module.shared_length(stream, {.shared_mem_bytes = 1 << 20}, length), "there is room for");
}

TEST_CASE_METHOD(Fixture, "a shaped view's extents must cover it exactly", "[contract]") {
  const Buffer matrix = buffer(iota(6));
  Buffer sums = zeros(2);
  module.row_sums(stream, over(2), matrix.shaped(2, 3), sums);
  CHECK(sums.to_host(stream) == Values{3, 12});
  CHECK_REFUSED(matrix.shaped(2, 4), "6 elements as 2 x 4");
  CHECK_REFUSED(matrix.shaped(-2, -3), "6 elements as");
  CHECK_REFUSED(matrix.shaped((1ULL << 63) + 3, 2), "6 elements as");
}

TEST_CASE_METHOD(Fixture, "atomic and 16-bit elements live in plain buffers", "[contract]") {
  auto counter = DeviceBox<unsigned>::from_host(stream, 10);
  module.count(stream, {.grid_dim = 3, .block_dim = 50}, counter);
  CHECK(counter.to_host(stream) == 160);

  auto sums = DeviceBuffer<float>::zeroed(stream, 2);
  module.widen(stream, over(2), DeviceBuffer<f16>::from_host(stream, {1.5F, -0.25F}),
               DeviceBuffer<bf16>::from_host(stream, {256.0F, 3.0F}), sums);
  CHECK(sums.to_host(stream) == std::vector{257.5F, 2.75F});
}

TEST_CASE_METHOD(Fixture, "a tensor map describes padded rows, and keeps its buffer alive", "[contract]") {
  const TensorMap<const unsigned, 4, 2> from(buffer(iota(16, 1)), {3, 2}, {8});
  Buffer out = zeros(8);
  module.copy_box(stream, {}, from, TensorMap<unsigned, 4, 2>(out, {4, 2}));
  CHECK(out.to_host(stream) == Values{1, 2, 3, 0, 9, 10, 11, 0});
}

TEST_CASE_METHOD(Fixture, "a descriptor counts as a slice", "[contract]") {
  using Map = TensorMap<unsigned, 4, 2>;
  Buffer all = zeros(16);
  const Map first(all, {4, 2});
  CHECK_REFUSED(module.copy_box(stream, {}, first, Map(all.view(4, 8), {4, 2})), "writes 'to', which overlaps 'from'");
  const TmaDescriptor<unsigned, 4, 2> outlived = Map(all.view(8, 8), {4, 2});
  CHECK_REFUSED(module.copy_box(stream, {}, first, outlived), "'to' does not come from a live TensorMap");
}

TEST_CASE_METHOD(Fixture, "a tensor that the hardware cannot describe is refused", "[contract]") {
  using Map = TensorMap<unsigned, 4, 2>;
  Buffer all = zeros(64);
  CHECK_REFUSED(Map(all.view(1, 32), {4, 2}), "not aligned to 16 bytes");
  CHECK_REFUSED(Map(all, {5, 2}), "20 bytes, which is not a multiple of 16");
  CHECK_REFUSED(Map(all, {3, 2}, {4}), "stores write whole 16-byte pieces, and a row has 12 bytes");
  CHECK_REFUSED(Map(all, {8, 2}, {4}), "less than the 32");
  CHECK_REFUSED(Map(all, {4, 0}), "extent 0");
  CHECK_REFUSED(Map(all, {4, (1ULL << 32) + 1}), "not from 1 to 2^32");
  CHECK_REFUSED(Map(all, {4, 1}, {1ULL << 38}), "not below 2^40");
  CHECK_REFUSED(Map(all, {4, 17}), "spans 272 bytes, and the view has 256");
  CHECK_REFUSED(Map(all, {4, 1ULL << 32}, {1ULL << 37}), "and the view has 256");
  CHECK_REFUSED(Map(Buffer().view(), {4, 2}), "and the view has 0");
}

}  // namespace oxide::test
