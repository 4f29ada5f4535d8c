#include <bit>
#include <cmath>

#include "cccl.oxide.hpp"
#include "core.oxide.hpp"
#include "fixture.hpp"
#include "math_functions.hpp"

namespace {

struct Arithmetic : Backend {
  core::Module module = core::load(ctx);

  template <class T, class Kernel>
  void check_math(Kernel kernel, double tolerance) {
    const double x = 0.625;
    const double y = 2.75;
    auto out = zeros<T>(100);
    (module.*kernel)(stream, kOneThread, x, y, out);
    const auto results = out.to_host(stream);
    auto next = results.begin();
    const auto check = [&](const std::string& call, double expected) {
      INFO(call);
      CHECK(*next++ == Approx(expected).epsilon(call.starts_with("fast_") ? 1e-3 : tolerance));
    };
#define OTHER(call, expected) check(#call, expected);
#define SAME(name) check(#name, std::name(x));
    OXIDE_TEST_UNARY_FUNCTIONS(SAME, OTHER)
    OXIDE_TEST_OTHER_FUNCTIONS(OTHER)
  }

  /// The host's twin of `T` must round and widen as kernels do, on and around every tie.
  template <class T, class Kernel>
  void check_twin(Kernel kernel) {
    std::vector<float> values;
    for (std::uint32_t high = 0; high < 1U << 20; high += 13) {
      for (const int nudge : {-1, 0, 1}) {
        const auto value = std::bit_cast<float>((high << 12) + nudge);
        if (!std::isnan(value)) values.push_back(value);
      }
    }
    values.push_back(INFINITY);
    auto narrow = zeros<T>(values.size());
    auto wide = zeros<float>(values.size());
    (module.*kernel)(stream, {.grid_dim = 4, .block_dim = 64}, upload(values), narrow, wide);

    const auto device_narrow = narrow.to_host(stream);
    const auto device_wide = wide.to_host(stream);
    std::vector<float> wrong;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const T twin = values[i];
      if (std::bit_cast<std::uint16_t>(twin) != std::bit_cast<std::uint16_t>(device_narrow[i]) ||
          twin != device_wide[i]) {
        wrong.push_back(values[i]);
      }
    }
    CHECK(wrong.empty());
    CHECK(std::isnan(static_cast<float>(T(NAN))));
  }

  template <class T, class Kernel>
  void check_atomics(Kernel kernel) {
    auto cells = upload(std::vector<T>(11, 100));
    (module.*kernel)(stream, kOneWarp, cells);
    std::vector<T> expected{164, 68, 0, 145, 1, 231, 7, 8, 100, 100, 100};
    if constexpr (std::is_unsigned_v<T>) {
      expected[3] = static_cast<T>(-5);
    } else {
      expected[2] = -3;
    }
    if constexpr (std::is_integral_v<T>) {
      expected[8] = 64;
      expected[9] = 103;
      expected[10] = 101;
    }
    CHECK(cells.to_host(stream) == expected);
  }
};

}  // namespace

TEST_CASE_METHOD(Arithmetic, "mathematical functions agree with the host's") {
  check_math<float>(&core::Module::evaluate_f32, 1e-6);
  check_math<double>(&core::Module::evaluate_f64, 1e-14);
}

TEST_CASE_METHOD(Arithmetic, "vector arithmetic goes lane by lane") {
  const auto kernel = GENERATE(&core::Module::lanewise_f32, &core::Module::lanewise_f16, &core::Module::lanewise_bf16);
  auto out = zeros<oxide::Float4>(7);
  (module.*kernel)(stream, kOneThread, {1, 2, 3, 4}, {2, -4, 8, 0.5}, out);
  const auto rows = out.to_host(stream);
  CHECK(table<float>(28, [&](int i) { return rows[i / 4][i % 4]; }) ==
        std::vector<float>{3,     -2, 11, 4.5, -1, 6,  -5, 3.5, 2,  -8, 24, 2, 0.5, -0.5,
                           0.375, 8,  1,  -10, 21, -2, 16, 14,  12, 10, 4,  3, 2,   1});
}

TEST_CASE_METHOD(Arithmetic, "the host's 16-bit floats convert as the device's do") {
  check_twin<oxide::f16>(&core::Module::round_to_f16);
  check_twin<oxide::bf16>(&core::Module::round_to_bf16);
}

TEST_CASE_METHOD(Arithmetic, "no atomic update is lost, in any type, scope or ordering") {
  check_atomics<std::uint32_t>(&core::Module::contend_u32);
  check_atomics<std::int32_t>(&core::Module::contend_i32);
  check_atomics<std::uint64_t>(&core::Module::contend_u64);
  check_atomics<std::int64_t>(&core::Module::contend_i64);
  check_atomics<float>(&core::Module::contend_f32);
  check_atomics<double>(&core::Module::contend_f64);
  check_atomics<oxide::f16>(&core::Module::contend_f16);
  check_atomics<oxide::bf16>(&core::Module::contend_bf16);
}

TEST_CASE_METHOD(Arithmetic, "a static atomic hands out each ticket once") {
  auto out = zeros<std::uint32_t>(96);
  module.scatter_by_ticket(stream, {.grid_dim = 3, .block_dim = 32}, out);
  CHECK(out.to_host(stream) == table<std::uint32_t>(96, [](int i) { return i + 5; }));
}

TEST_CASE_METHOD(Backend, "CCCL's types work in kernels") {
  auto out = zeros<int>(6);
  auto total = zeros<int>(1);
  cccl::load(ctx).standard_types(stream, {.block_dim = 6}, out, total);
  CHECK(out.to_host(stream) == std::vector{100, 230, 110, 140, 120, 150});
  CHECK(total.to_host(stream)[0] == 15);
}
