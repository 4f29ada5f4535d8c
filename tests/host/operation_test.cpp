#include "coroutine.hpp"
#include "fixture.hpp"

namespace oxide::test {
namespace {

Coroutine<Values> load_and_step(Context context, DeviceView<unsigned> values) {
  const auto module = co_await host_kernels::load_async(context);
  co_await values.copy_from_host_async(iota(2, 1));
  co_await module.step_async(over(2), values, times_plus(10, 1));
  co_return co_await values.to_host_async();
}

Coroutine<std::string> awaited_error(DeviceOperation operation) {
  try {
    co_await operation;
  } catch (const LaunchError& error) {
    co_return error.what();
  }
  co_return "no error";
}

}  // namespace

TEST_CASE_METHOD(Fixture, "an operation runs once for each wait, and not before", "[operation]") {
  Buffer values = buffer({1});
  const DeviceOperation twice = module.step_async(over(1), values, times_plus(2, 0));
  CHECK(values.to_host(stream) == Values{1});
  twice.sync();
  twice.sync(other);
  CHECK(values.to_host(stream) == Values{4});
}

TEST_CASE_METHOD(Fixture, "and_then takes operations and functions", "[operation]") {
  Buffer values = buffer({1});
  const auto step = [&](unsigned digit) { return module.step_async(over(1), values, times_plus(10, digit)); };
  int calls = 0;
  const auto chain = step(2).and_then(step(3)).and_then([&] { return ++calls, step(4); }).and_then([&] {
    return values.to_host_async();
  });
  CHECK(calls == 0);
  CHECK(chain.sync() == Values{1234});
  CHECK(calls == 1);
  CHECK(chain.and_then([&](const Values& seen) { return step(seen[0] % 10 + 1); })
            .and_then(values.to_host_async())
            .sync() == Values{12'342'345});
}

TEST_CASE_METHOD(Fixture, "and_then orders work that shares nothing", "[operation]") {
  Buffer values = zeros(1);
  const DeviceFuture slow = module.slow_copy_async(over(1), zeros(1), zeros(1), kSlow).start(stream);
  zip(values.zero_async(), zeros(1).zero_async()).and_then(values.zero_async()).sync(stream);
  CHECK(slow.ready());
}

TEST_CASE_METHOD(Fixture, "zip keeps argument order where its operations conflict", "[operation]") {
  Buffer values = zeros(2);
  Buffer apart = buffer({7});
  const auto read = values.to_host_async();
  zip(module.slow_copy_async(over(2), buffer({1, 2}), values, kSlow),
      module.step_async(over(1), apart, times_plus(2, 0)), module.step_async(over(2), values, times_plus(10, 0)), read,
      values.zero_async())
      .sync();
  CHECK(read.result() == Values{10, 20});
  CHECK(apart.to_host(stream) == Values{14});
  CHECK(values.to_host(stream) == Values{0, 0});
}

TEST_CASE_METHOD(Fixture, "an operation keeps its buffers and module, and its work outlives it", "[operation]") {
  Buffer out = zeros(2);
  DeviceOperation copy = host_kernels::load(context).slow_copy_async(over(2), buffer({3, 4}), out, kSlow);
  buffer({9, 9});
  std::exchange(copy, {}).start();
  buffer({9, 9});
  CHECK(out.to_host(stream) == Values{3, 4});
}

TEST_CASE_METHOD(Fixture, "a broken contract reaches whoever waits, and nothing has run", "[operation]") {
  Buffer values = buffer({1});
  const DeviceOperation good = module.step_async(over(1), values, times_plus(2, 0));
  const DeviceOperation bad = module.add_async(over(1), values, values, values);
  CHECK_REFUSED(good.and_then(bad).sync(), "overlaps");
  CHECK_REFUSED(zip(good, bad).record(), "overlaps");
  CHECK_REFUSED(good.and_then(values.copy_from_host_async(Values(2))).sync(), "8 bytes into 4");
  CHECK_THAT(awaited_error(bad).result.get(), Catch::Contains("overlaps"));
  const DeviceFuture future = bad.start();
  CHECK(future.ready());
  CHECK_REFUSED(future.sync(), "overlaps");

  const Stream foreign = Context::cpu().default_stream();
  CHECK_REFUSED(good.sync(foreign), "another context");
  CHECK_REFUSED(zip(good, Buffer::zeroed(foreign, 1).zero_async()).sync(), "another context");
  CHECK(values.to_host(stream) == Values{1});
}

TEST_CASE_METHOD(Fixture, "a continuation's exception reaches whoever waits", "[operation]") {
  const auto failing = zeros(1).zero_async().and_then([]() -> DeviceOperation { throw std::logic_error("mine"); });
  CHECK(error_of<std::logic_error>([&] { failing.sync(); }) == "mine");
}

TEST_CASE_METHOD(Fixture, "a coroutine awaits loading, copies and kernels", "[operation]") {
  Buffer values = zeros(2);
  CHECK(load_and_step(context, values).result.get() == Values{11, 21});
}

TEST_CASE_METHOD(Fixture, "a module that is still loading can be used", "[operation]") {
  auto box = DeviceBox<unsigned>::zeroed(stream);
  const auto loading = host_kernels::load_async(context);
  const auto chain = box.copy_from_host_async(4).and_then(loading.step_async(over(1), box, times_plus(2, 1)));
  CHECK(chain.and_then(box.to_host_async()).sync() == 9);
}

TEST_CASE_METHOD(Fixture, "operations on nothing do nothing", "[operation]") {
  Buffer empty = zeros(0);
  const auto nothing = zip(DeviceOperation(), empty.zero_async(), module.step_async(over(0), empty, times_plus(1, 1)));
  CHECK(nothing.and_then(empty.to_host_async()).sync().empty());
  CHECK_NOTHROW(nothing.record().launch(stream));
}

TEST_CASE_METHOD(Fixture, "a long chain runs, and deep nesting is refused", "[operation]") {
  Buffer values = zeros(1);
  const DeviceOperation increment = module.step_async(over(1), values, times_plus(1, 1));
  DeviceOperation chain;
  DeviceOperation nest;
  for (int i = 0; i < 50'000; ++i) {
    chain = chain.and_then(increment);
    nest = zip(nest, increment);
  }
  CHECK_REFUSED(nest.sync(), "nested more than");
  chain.sync();
  CHECK(values.to_host(stream) == Values{50'000});
}

}  // namespace oxide::test
