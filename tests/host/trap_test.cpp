// Hidden, because a trap leaves a GPU's context unusable for the rest of the process.
#include "coroutine.hpp"
#include "fixture.hpp"

namespace oxide::test {
namespace {

const auto kNamesTheFault = Catch::Matches("kernel 'add' failed: index 3 .* length 3\\b.*(line |:)9\\b.*");

Coroutine<std::string> awaited_error(DeviceFuture future) {
  try {
    co_await future;
  } catch (const DeviceError& error) {
    co_return error.what();
  }
  co_return "no error";
}

}  // namespace

TEST_CASE_METHOD(Fixture, "a failed bounds check reaches every later wait", "[.][trap_stream]") {
  Buffer sum = zeros(4);
  auto pinned = PinnedBuffer<unsigned>::zeroed(context, 4);
  CHECK_THAT(error_of<DeviceError>([&] {
               host_kernels::load(context).add(stream, over(4), zeros(3).view(), sum, pinned);
               stream.sync();
             }),
             kNamesTheFault);
  CHECK_THAT(error_of<DeviceError>([&] { pinned[0]; }), kNamesTheFault);
  CHECK_THAT(error_of<DeviceError>([&] { sum.to_host(other); }), kNamesTheFault);
}

TEST_CASE_METHOD(Fixture, "a trap in a graph reaches futures and coroutines", "[.][trap_operation]") {
  Buffer sum = zeros(4);
  const auto slow = module.slow_copy_async(over(4), zeros(4), sum, kSlow);
  const Graph graph = slow.and_then(module.add_async(over(4), zeros(3), zeros(4), sum)).record();
  graph.launch(stream);
  const DeviceFuture future = sum.zero_async().start();
  CHECK_THAT(awaited_error(future).result.get(), kNamesTheFault);
  CHECK(future.ready());
  CHECK_THAT(error_of<DeviceError>([&] { future.sync(); }), kNamesTheFault);
}

TEST_CASE_METHOD(Fixture, "a failed assertion names its kernel", "[.][trap_assertion]") {
  CHECK_NOTHROW(module.assert_positive_async({}, 1).sync());
  CHECK_THAT(error_of<DeviceError>([&] { module.assert_positive_async({}, 0).sync(); }),
             Catch::StartsWith("kernel 'assert_positive' failed") && Catch::Contains("assert"));
}

}  // namespace oxide::test
