// What the host library's tests share.
#pragma once

#include <catch2/catch.hpp>
#include <numeric>
#include <string>
#include <vector>

#include "host_kernels.oxide.hpp"

namespace oxide::test {

using Values = std::vector<unsigned>;
using Buffer = DeviceBuffer<unsigned>;

inline Values iota(std::size_t count, unsigned first = 0) {
  Values values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline LaunchConfig over(std::size_t count) { return LaunchConfig::for_num_elems(count); }

inline Affine times_plus(unsigned scale, unsigned shift) { return {.scale = scale, .shift = shift}; }

/// The message of the error that `action` throws, which must be of this type.
template <class Expected = LaunchError, class Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const Expected& error) {
    return error.what();
  }
  return "no error";
}

/// Making a GPU's context takes long, so tests keep one.
inline const Context& shared_context() {
  static const Context context = Context::best_available();
  return context;
}

struct Fixture {
  /// Some milliseconds of `slow_copy`, for a few elements.
  static constexpr unsigned kSlow = 1'000'000;

  Context context = shared_context();
  Stream stream = context.new_stream();
  Stream other = context.new_stream();
  host_kernels::Module module = host_kernels::load(context);

  Buffer buffer(const Values& values) const { return Buffer::from_host(stream, values); }
  Buffer zeros(std::size_t count) const { return Buffer::zeroed(stream, count); }
};

}  // namespace oxide::test

#define CHECK_REFUSED(expression, text) \
  CHECK_THAT(::oxide::test::error_of([&] { (void)(expression); }), Catch::Contains(text))
