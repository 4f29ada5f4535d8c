// An optimised kernel must trap exactly where the unoptimised one does, and otherwise give its result.
#include <catch2/catch.hpp>

#include <climits>
#include <random>
#include <tuple>

#include "emulator.hpp"

using namespace oxide::test;
using oxide::manifest::FaultRecord;
using oxide::manifest::Kernel;

namespace {

struct Builds {
  explicit Builds(const std::string& name)
      : as_written(OXIDE_BITCODE_DIR "/" + name + ".O0.bc"), optimised(OXIDE_BITCODE_DIR "/" + name + ".O3.bc") {}

  Emulator as_written;
  Emulator optimised;
};

const Builds& loops() {
  static const Builds builds("loops");
  return builds;
}

Launch launch_of(std::size_t length, int n, int m) {
  Launch launch{std::vector<int>(length), n, m};
  for (std::size_t i = 0; i < length; ++i) launch.in[i] = static_cast<int>(i * 5 % 7);
  return launch;
}

Outcome run(const std::string& name, const Launch& launch) {
  const Kernel& kernel = loops().optimised.kernel(name);
  REQUIRE(Emulator::keeps_contract(kernel, launch));
  return loops().optimised.run(kernel, launch);
}

auto fields(const FaultRecord& fault) {
  return std::tuple(fault.kind, fault.kernel, fault.line, fault.index, fault.length);
}

/// Tries lengths on both sides of the shortest that the kernel accepts. Returns how many runs trapped.
int compare(const Builds& builds, const Kernel& kernel, int n, int m) {
  constexpr std::size_t kLongest = 2000;
  int traps = 0;
  for (std::size_t length = 0; length < kLongest;) {
    const Launch launch = launch_of(length, n, m);
    if (!Emulator::keeps_contract(kernel, launch)) break;
    const Outcome expected = builds.as_written.run(kernel, launch);
    const Outcome actual = builds.optimised.run(kernel, launch);
    const bool trapped = expected.fault.kind != FaultRecord::None;
    if (fields(actual.fault) != fields(expected.fault) || !actual.barriers_agree ||
        (!trapped && actual.out != expected.out)) {
      CAPTURE(actual.fault.line, actual.fault.index, expected.fault.line, expected.fault.index, actual.barriers_agree);
      FAIL(kernel.name << " differs for n = " << n << ", m = " << m << " and " << length << " elements");
    }
    traps += trapped ? 1 : 0;
    const std::uint64_t index = expected.fault.index;
    if (trapped && index < kLongest) {
      length = std::max<std::size_t>(length + 1, index);
    } else {
      length = length < kLongest - 1 ? kLongest - 1 : kLongest;
    }
  }
  return traps;
}

}  // namespace

TEST_CASE("every transformed loop traps exactly where it would as written") {
  for (const Kernel& kernel : loops().optimised.manifest().kernels) {
    int traps = 0;
    for (const int n : {0, 1, 2, 7, 8, 17, 33}) {
      for (const int m : {-2, 0, 1, 4, 9}) traps += compare(loops(), kernel, n, m);
    }
    CAPTURE(kernel.name);
    CHECK(traps > 0);
  }
}

TEST_CASE("random loop nests trap exactly where they would as written") {
  const Builds builds("random_loops");
  const std::vector<int> values{0,  1,  2,  3,  4,     5,     5,           8,       9,      12,
                                16, 19, -1, -3, 32767, 65536, INT_MAX - 1, INT_MAX, INT_MIN};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  int traps = 0;
  for (const Kernel& kernel : builds.optimised.manifest().kernels) {
    for (int attempt = 0; attempt < 60; ++attempt) {
      const int n = values[random() % values.size()];
      traps += compare(builds, kernel, n, values[random() % values.size()]);
    }
  }
  CHECK(traps > 1000);

  // The comparison means little unless unchecked copies run.
  const auto runs_fewer_checks = [&](const Kernel& kernel) {
    const Launch launch = launch_of(2000, 16, 9);
    return 2 * builds.optimised.run(kernel, launch).checks_run < builds.as_written.run(kernel, launch).checks_run;
  };
  CHECK(std::ranges::count_if(builds.optimised.manifest().kernels, runs_fewer_checks) >= 20);
}

TEST_CASE("a loop that stays in range runs no check") {
  const std::string name =
      GENERATE("counted", "row_times_column", "inclusive", "backwards", "do_while", "until_equal", "grid_stride",
               "second_variable", "halving", "doubling", "triangle", "whole_tiles", "split_index", "guarded", "clamped",
               "subslices", "guarded_tiles_with_barriers", "leaves_early", "sparse_row");
  CAPTURE(name);
  const Outcome outcome = run(name, launch_of(1000, 32, 9));
  CHECK(outcome.fault.kind == FaultRecord::None);
  // One for each thread's write of its sum.
  CHECK(outcome.checks_run == Launch::kBlocks * Launch::kThreads);
}

TEST_CASE("the reads of a stencil share one branch") {
  const std::string name = GENERATE("stencil", "guarded_stencil");
  CHECK(run(name, launch_of(1000, 32, 9)).checks_run <= 2 * Launch::kBlocks * Launch::kThreads);
}

TEST_CASE("an unrolled gather checks its indices together") {
  CHECK(run("gather", launch_of(1000, 32, 9)).checks_run <= 5 * Launch::kBlocks * Launch::kThreads);
}

TEST_CASE("a guard that is wider than the slice does not bring the checks back") {
  CHECK(run("guarded", launch_of(120, 5000, 9)).checks_run == Launch::kBlocks * Launch::kThreads);
}

TEST_CASE("the test before a loop is exact enough for a slice with no room to spare") {
  const auto [name, length] = GENERATE(table<std::string, std::size_t>(
      {{"counted", 39}, {"inclusive", 31}, {"whole_tiles", 32}, {"guarded", 39}, {"guarded_tiles_with_barriers", 39}}));
  CAPTURE(name);
  CHECK(run(name, launch_of(length, 30, 9)).checks_run == Launch::kBlocks * Launch::kThreads);
  CHECK(run(name, launch_of(length - 1, 30, 9)).fault.kind == FaultRecord::Bounds);
}

TEST_CASE("a loop that leaves before the end of the slice does not trap") {
  CHECK(run("leaves_early", launch_of(5, 1000, 3)).out[0] == 2);
  CHECK(run("leaves_early", launch_of(5, 1000, 4)).fault.index == 5);
}

TEST_CASE("a fault names its kernel, line, index and length") {
  const auto position = [](const std::string& name) {
    return static_cast<std::uint32_t>(&loops().optimised.kernel(name) - loops().optimised.manifest().kernels.data());
  };
  CHECK(fields(run("counted", launch_of(10, 4, 20)).fault) ==
        fields({FaultRecord::Bounds, position("counted"), 1000, 0, 20, 10}));
  CHECK(fields(run("asserting", launch_of(0, 30, 20)).fault) ==
        fields({FaultRecord::Assertion, position("asserting"), 2000, 0, 0, 0}));
  CHECK(fields(run("asserting", launch_of(3, 0, 0)).fault) ==
        fields({FaultRecord::Trap, position("asserting"), 2001, 0, 0, 0}));
}

TEST_CASE("an index that overflows has one value in its check and in its address") {
  const Launch launch{std::vector<int>(16, 1 << 30), 12, 16};
  CHECK(run("overflowing", launch).out[0] == 1U << 30);
  CHECK(run("overflowing_behind_a_guard", launch).out[0] == 12U << 30);
}

TEST_CASE("the manifest counts the checks that are left outside checked copies") {
  CHECK(loops().optimised.kernel("triangle").remaining_checks == 1);
  CHECK(loops().optimised.kernel("gather").remaining_checks == 2);
  CHECK(loops().as_written.kernel("gather").remaining_checks == 3);
}
