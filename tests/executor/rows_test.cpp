#include <catch2/catch.hpp>
#include <climits>

#include "jit.hpp"

using namespace oxide;

namespace {

constexpr unsigned kWidth = 16, kHeight = 3, kThreads = kWidth * kHeight;

struct Outcome {
  std::vector<int> out;
  std::string fault;

  bool operator==(const Outcome&) const = default;
};

Outcome run_guarded(const test::JitModule& jit, std::size_t length, int start, int limit) {
  Outcome outcome{std::vector<int>(kThreads)};
  const struct {
    int* out;
    std::size_t length;
    int start, limit;
  } arguments{outcome.out.data(), length, start, limit};
  const cpu::Module module(jit.image());
  if (const auto fault =
          module.run(*module.kernel("guarded"), {.block = {kWidth, kHeight, 1}, .arguments = &arguments}))
    outcome.fault = fault->message;
  return outcome;
}

}  // namespace

TEST_CASE("rows that skip their comparisons behave as written, where values wrap and checks fail too") {
  const test::JitModule optimized(OXIDE_FOLDER "/rows.cu", {}),
      as_written(OXIDE_FOLDER "/rows.cu", {.optimize = false});
  const std::vector<int> edges{INT_MIN, INT_MIN + 20, -1000, -60,          -7,          0,      5,
                               20,      47,           1000,  INT_MAX - 60, INT_MAX - 7, INT_MAX};
  for (const std::size_t length : {kThreads, kThreads - 1, kWidth, 0U})
    for (const int start : edges)
      for (const int limit : edges) {
        CAPTURE(length, start, limit);
        const Outcome outcome = run_guarded(optimized, length, start, limit);
        REQUIRE(outcome == run_guarded(as_written, length, start, limit));
        REQUIRE(outcome.fault.empty() == (length == kThreads));
      }
}
