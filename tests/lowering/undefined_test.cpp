// What C++ leaves undefined has one result, which a check and its access both see.
#include <catch2/catch.hpp>

#include <algorithm>
#include <climits>
#include <numeric>

#include "emulator.hpp"

using namespace oxide::test;
using oxide::manifest::FaultRecord;

namespace {

/// Element `i` holds `i + 2`.
Outcome run(const std::string& level, const std::string& name, std::size_t length, int n, int m = 0) {
  static const Emulator as_written(OXIDE_BITCODE_DIR "/undefined.O0.bc");
  static const Emulator optimised(OXIDE_BITCODE_DIR "/undefined.O3.bc");
  const Emulator& build = level == "O0" ? as_written : optimised;
  Launch launch{std::vector<int>(length), n, m};
  std::iota(launch.in.begin(), launch.in.end(), 2);
  REQUIRE(Emulator::keeps_contract(build.kernel(name), launch));
  return build.run(build.kernel(name), launch);
}

std::int64_t failing_index(const Outcome& outcome) {
  REQUIRE(outcome.fault.kind == FaultRecord::Bounds);
  return static_cast<std::int64_t>(outcome.fault.index);
}

}  // namespace

TEST_CASE("an undefined index is still checked") {
  CHECK(run("O3", "undefined_indices", 0, 1).fault.kind == FaultRecord::Bounds);
  CHECK(failing_index(run("O3", "undefined_indices", 3, 1)) == 3);
  CHECK(run("O3", "undefined_indices", 4, 1).out[0] == 2 + 2 + 5);
}

TEST_CASE("an operation outside its domain drops no check") {
  const std::string level = GENERATE("O0", "O3");
  CAPTURE(level);
  CHECK(failing_index(run(level, "remainder_by_length", 0, 5)) == 0);
  CHECK(failing_index(run(level, "lowest_over_minus_one", 64, 0, -1)) == -8);
  CHECK(failing_index(run(level, "leading_zeros", 64, 0)) == 32);
  CHECK(failing_index(run(level, "trailing_zeros", 64, 0)) == 32);
  CHECK(failing_index(run(level, "magnitude", 64, INT_MIN)) == -32);
  CHECK(failing_index(run(level, "overflow_through_memory", 64, INT_MAX, INT_MAX)) == -1);
  CHECK(failing_index(run(level, "unset_lane", 0, 1, 1)) == 0);
  CHECK(failing_index(run(level, "claimed_alignment", 64, 0, 1)) >= 4);
  CHECK(run(level, "unset_flag", 4, 4).out[0] == 8);
  CHECK(run(level, "byte_as_bool", 64, 5).out[0] == 3);
}

TEST_CASE("division keeps its results, and by zero gives the dividend") {
  const std::string level = GENERATE("O0", "O3");
  const auto [n, m, quotient] = GENERATE(table<int, int, unsigned>({{14, 3, 4}, {-14, -3, 4}, {-5, -1, 5}, {6, 0, 6}}));
  CHECK(run(level, "signed_division", 8, n, m).out[0] == quotient + 2);
}

TEST_CASE("no random index gets past its check or its guard") {
  constexpr int kWindow = 32;
  const Emulator build(OXIDE_BITCODE_DIR "/random_indices.O3.bc");
  const std::vector<int> values{0, 1, -1, 5, 32, 33, -32, 65536, 1 << 30, INT_MAX, INT_MIN, INT_MIN + 1};
  int reads = 0;
  for (const auto& kernel : build.manifest().kernels) {
    for (const int n : values) {
      for (const int m : values) {
        // Only the window holds ones, so a read past it shows, if it does not end the test.
        Launch launch{std::vector<int>(4096, 2), n, m};
        std::fill_n(launch.in.begin(), kWindow, 1);
        launch.in[kWindow] = n ^ m;
        if (!Emulator::keeps_contract(kernel, launch)) continue;
        const Outcome outcome = build.run(kernel, launch);
        if (outcome.fault.kind != FaultRecord::None) continue;
        if (std::ranges::max(outcome.out) > 1) FAIL(kernel.name << " escapes for n = " << n << " and m = " << m);
        reads += outcome.out[0] == 1 ? 1 : 0;
      }
    }
  }
  CHECK(reads > 3000);
}
