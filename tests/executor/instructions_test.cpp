// These run on whichever back end is present, so that a GPU checks what the executor is held to.
#include <catch2/catch.hpp>
#include <climits>

#include "instructions.oxide.hpp"

using oxide::DeviceBuffer;

namespace {

struct Instructions {
  oxide::Context ctx = oxide::Context::best_available();
  oxide::Stream stream = ctx.default_stream();
  instructions::Module module = instructions::load(ctx);
};

}  // namespace

#define SELF_CHECKING(kernel)                    \
  TEST_CASE_METHOD(Instructions, #kernel) {      \
    module.kernel(stream, {.block_dim = 32}, 0); \
    CHECK_NOTHROW(stream.sync());                \
  }

SELF_CHECKING(library_math)
SELF_CHECKING(directed_rounding)
SELF_CHECKING(bits)
SELF_CHECKING(halves)
SELF_CHECKING(warp_operations)
SELF_CHECKING(atomics)
SELF_CHECKING(calls)

TEST_CASE_METHOD(Instructions, "each loaded module has device variables of its own") {
  auto out = DeviceBuffer<int>::zeroed(stream, 1);
  module.count_launches(stream, {}, out);
  module.count_launches(stream, {}, out);
  CHECK(out.to_host(stream)[0] == 42);
  instructions::load(ctx).count_launches(stream, {}, out);
  CHECK(out.to_host(stream)[0] == 41);
}

TEST_CASE_METHOD(Instructions, "no division stops the process") {
  auto out = DeviceBuffer<int>::zeroed(stream, 1);
  module.divide(stream, {}, out, 1, 0);
  module.divide(stream, {}, out, INT_MIN, -1);
  module.divide(stream, {}, out, -17, 5);
  CHECK(out.to_host(stream)[0] == -5);
}
