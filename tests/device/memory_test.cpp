#include "core.oxide.hpp"
#include "fixture.hpp"

using Catch::Contains;

namespace {

struct Core : Backend {
  core::Module module = core::load(ctx);
};

/// What stops `launch`. A trap poisons its context, so each one gets a new CPU executor.
template <class Launch>
std::string trap_of(Launch launch) {
  Core cpu{{oxide::Context::cpu()}};
  try {
    launch(cpu);
    cpu.stream.sync();
  } catch (const oxide::DeviceError& error) {
    return error.what();
  }
  return "no trap";
}

}  // namespace

TEST_CASE_METHOD(Core, "threads know their coordinates") {
  constexpr int kThreads = 24 * 30;
  auto out = zeros<unsigned>(kThreads * 3);
  module.coordinates(stream, {.grid_dim = {3, 2, 5}, .block_dim = {2, 3, 4}}, out);
  const auto rows = out.to_host(stream);
  CHECK(column(rows, 3, 0) ==
        table<unsigned>(kThreads, [](int i) { return i % 2 + i / 2 % 3 * 10 + i / 6 % 4 * 100; }));
  CHECK(column(rows, 3, 1) ==
        table<unsigned>(kThreads, [](int i) { return i / 24 % 3 + i / 72 % 2 * 10 + i / 144 * 100; }));
  CHECK(column(rows, 3, 2) == std::vector<unsigned>(kThreads, 54));
}

TEST_CASE_METHOD(Core, "a grid-stride range visits each element once, and its witnesses serve several slices") {
  auto plain = zeros<int>(100);
  auto doubled = zeros<int>(50);
  module.number_by_grid_stride(stream, {.grid_dim = 3, .block_dim = 7}, plain, doubled);
  CHECK(plain.to_host(stream) == iota<int>(100));
  CHECK(doubled.to_host(stream) == table<int>(50, [](int i) { return 2 * i; }));
}

TEST_CASE_METHOD(Core, "2-D witnesses stop at the right edge") {
  auto fixed = zeros<int>(15);
  auto indexed = zeros<int>(15);
  auto runtime = zeros<int>(21);
  module.number_in_2d(stream, {.grid_dim = {2, 2}, .block_dim = {4, 2}}, fixed, indexed, runtime, 7);
  CHECK(fixed.to_host(stream) == table<int>(15, [](int i) { return i / 5 * 100 + i % 5; }));
  CHECK(indexed.to_host(stream) == fixed.to_host(stream));
  CHECK(runtime.to_host(stream) == table<int>(21, [](int i) { return i / 7 * 100 + i % 7; }));
}

TEST_CASE_METHOD(Core, "an unchecked element is written") {
  auto out = zeros<int>(5);
  module.fill_unchecked(stream, kOneWarp, out);
  CHECK(out.to_host(stream) == std::vector(5, 7));
}

TEST_CASE_METHOD(Core, "subslices and N-dimensional slices find their elements") {
  const auto in = upload(iota<int>(24));
  auto out = zeros<int>(1);
  module.read_subslice(stream, kOneThread, in, 20, 4, 3, out);
  CHECK(out.to_host(stream)[0] == 23);
  module.read_3d(stream, kOneThread, in.shaped(2, 3, 4), 1, 2, 1, out);
  CHECK(out.to_host(stream)[0] == 3021);
}

TEST_CASE("a subslice traps outside its parent and outside itself") {
  using Case = std::array<std::size_t, 3>;
  const auto range =
      GENERATE(Case{20, 5, 0}, Case{25, 0, 0}, Case{2, SIZE_MAX, 0}, Case{SIZE_MAX, 2, 1}, Case{0, 4, 4});
  CHECK_THAT(trap_of([&](Core& cpu) {
               auto out = cpu.zeros<int>(1);
               cpu.module.read_subslice(cpu.stream, kOneThread, cpu.zeros<int>(24), range[0], range[1], range[2], out);
             }),
             Contains("read_subslice"));
}

TEST_CASE("each index of an N-dimensional slice is checked against its own extent") {
  const int middle = GENERATE(3, -1);
  CHECK_THAT(trap_of([&](Core& cpu) {
               const auto in = cpu.zeros<int>(24);
               auto out = cpu.zeros<int>(1);
               cpu.module.read_3d(cpu.stream, kOneThread, in.shaped(2, 3, 4), 0, middle, 0, out);
             }),
             Contains("read_3d"));
}

TEST_CASE("an empty slot traps when it is used") {
  CHECK_THAT(trap_of([](Core& cpu) {
               auto out = cpu.zeros<int>(8);
               cpu.module.write_past_right_edge(cpu.stream, {.block_dim = 2}, out);
             }),
             Contains("write_past_right_edge"));
}

TEST_CASE_METHOD(Core, "vectors move whole, and their alignment is in the contract") {
  const auto in = upload(iota<float>(18));
  auto whole = zeros<float>(18);
  auto by_index = zeros<float>(18);
  auto skew = zeros<int>(5);
  module.copy_vectors(stream, kOneWarp, in, whole, by_index, skew);
  CHECK(whole.to_host(stream) == table<float>(18, [](int i) { return i < 16 ? i : 0; }));
  CHECK(by_index.to_host(stream) == whole.to_host(stream));
  CHECK(skew.to_host(stream) == std::vector{0, 3, 2, 1, 0});
  CHECK_THROWS_AS(module.copy_vectors(stream, kOneWarp, in.view(1, 16), whole, by_index, skew), oxide::LaunchError);
}

TEST_CASE_METHOD(Core, "cache hints change no value, at any width") {
  const auto check = [&]<class T>(auto kernel, const std::vector<T>& values) {
    auto streamed = zeros<T>(32);
    auto cached = zeros<T>(32);
    (module.*kernel)(stream, kOneWarp, upload(values), streamed, cached);
    CHECK(std::ranges::equal(std::as_bytes(std::span<const T>(streamed.to_host(stream))),
                             std::as_bytes(std::span(values))));
    CHECK(std::ranges::equal(std::as_bytes(std::span<const T>(cached.to_host(stream))),
                             std::as_bytes(std::span(values))));
  };
  const auto negative = [](int i) { return -3 * i; };
  check(&core::Module::hints_1, table<std::int8_t>(32, negative));
  check(&core::Module::hints_2, table<std::int16_t>(32, negative));
  check(&core::Module::hints_4, table<float>(32, negative));
  check(&core::Module::hints_8, table<double>(32, negative));
  check(&core::Module::hints_16, table<oxide::Float4>(32, [](float i) { return oxide::Float4{i, -i, 2 * i, 1}; }));
}

TEST_CASE_METHOD(Core, "static and dynamic shared arrays pass values between threads") {
  auto values = upload(iota<int>(32));
  module.reverse_in_shared(stream, {.block_dim = 32, .shared_mem_bytes = 40 * sizeof(int) + 3}, values);
  CHECK(values.to_host(stream) == table<int>(32, [](int i) { return 4031 - i; }));
}

TEST_CASE_METHOD(Core, "the parts of dynamic shared memory are aligned and disjoint") {
  auto out = zeros<double>(3);
  module.split_shared(stream, {.block_dim = 3, .shared_mem_bytes = 8 + 4 * sizeof(double)}, out);
  CHECK(out.to_host(stream) == std::vector{1403.5, 1402.25, 1401.0});
}

TEST_CASE_METHOD(Core, "constants are zero until the host sets them") {
  auto out = upload(iota<float>(3));
  module.read_constants(stream, kOneWarp, out);
  CHECK(out.to_host(stream) == std::vector<float>(3));
  module.set_coefficients(stream, {0.5F, 1.5F, 2.5F});
  module.set_shift(stream, 10);
  module.read_constants(stream, kOneWarp, out);
  CHECK(out.to_host(stream) == std::vector{10.5F, 11.5F, 12.5F});
}

TEST_CASE("assertions and traps stop a kernel") {
  const auto stop = [](bool asserted, bool no_trap) {
    return trap_of([&](Core& cpu) { cpu.module.stop_unless(cpu.stream, kOneThread, asserted, no_trap); });
  };
  CHECK(stop(true, true) == "no trap");
  CHECK_THAT(stop(false, true), Contains("stop_unless") && Contains("assert"));
  CHECK_THAT(stop(true, false), Contains("stop_unless"));
}

TEST_CASE_METHOD(Core, "the clock advances") {
  auto cycles = zeros<std::uint64_t>(1);
  module.measure_sleep(stream, kOneThread, cycles, false);
  CHECK(cycles.to_host(stream)[0] > 0);
}
