#include <cstdint>

#include "fixture.hpp"

namespace oxide::test {

TEST_CASE_METHOD(Fixture, "values survive a round trip at every size of transfer", "[memory]") {
  // Around the two sizes of staging block, and over several threads.
  const std::size_t count = GENERATE(0, 1, 16'384, 16'385, 1 << 20, (1 << 20) + 1, 5'000'001);
  Values values = iota(count, 7);
  const Buffer uploaded = buffer(values);
  values.assign(count, 0);
  const bool is_same = uploaded.to_host(other) == iota(count, 7);
  CHECK(is_same);
}

TEST_CASE_METHOD(Fixture, "many uploads in flight keep their own bytes", "[memory]") {
  Buffer all = zeros(300);
  module.slow_copy(stream, over(1), zeros(1), all.view(0, 1), kSlow);
  for (unsigned i = 0; i < all.len(); ++i) all.view(i, 1).copy_from_host(stream, std::span(&i, 1));
  CHECK(all.to_host(other) == iota(300));
}

TEST_CASE_METHOD(Fixture, "views copy and zero just their part", "[memory]") {
  Buffer all = buffer(iota(8, 1));
  all.view(1, 4).view(1, 2).zero(stream);
  all.view(6, 2).copy_from(stream, all.view(0, 2));
  Values seen(8);
  all.copy_to_host(stream, seen);
  CHECK(seen == Values{1, 2, 0, 0, 5, 6, 1, 2});
  CHECK(DeviceBuffer<bool>::from_host(stream, {true, false}).to_host(stream) == std::vector{true, false});
}

TEST_CASE_METHOD(Fixture, "bad views and copies are refused", "[memory]") {
  Buffer all = zeros(8);
  CHECK(all.view(8, 0).empty());
  CHECK_REFUSED(all.view(9, 0), "at offset 9 of a buffer of 8");
  CHECK_REFUSED(all.view(4, 5), "5 elements at offset 4");
  CHECK_REFUSED(all.view(1, SIZE_MAX), "at offset 1");
  CHECK_REFUSED(all.copy_from_host(stream, Values(7)), "28 bytes into 32");
  CHECK_REFUSED(all.view(0, 4).copy_from(stream, all.view(3, 4)), "overlap");
  CHECK_THAT(error_of<Error>([&] { DeviceView<unsigned>::from_raw(context, nullptr, 1); }), Catch::Contains("null"));
}

TEST_CASE_METHOD(Fixture, "too little memory is an error that leaves the context usable", "[memory]") {
  const std::size_t count = GENERATE(std::size_t{1} << 40, SIZE_MAX / 4 + 2);
  CHECK_THAT(error_of<DeviceError>([&] { zeros(count); }), Catch::StartsWith("out of memory"));
  CHECK(buffer({1, 2}).to_host(stream) == Values{1, 2});
}

TEST_CASE_METHOD(Fixture, "a buffer that was moved from is empty", "[memory]") {
  Buffer first = buffer({1, 2});
  const Buffer second = std::move(first);
  // NOLINTBEGIN(bugprone-use-after-move)
  CHECK(first.to_host(stream).empty());
  CHECK_NOTHROW(module.step(stream, over(2), first, times_plus(1, 1)));
  // NOLINTEND(bugprone-use-after-move)
  CHECK(second.to_host(stream) == Values{1, 2});
}

TEST_CASE_METHOD(Fixture, "the pool gives memory back when asked", "[memory]") {
  stream.sync();
  context.trim_pool();
  const std::size_t before = context.reserved_bytes();
  {
    const Buffer large = zeros(std::size_t{32} << 20);
    CHECK(context.reserved_bytes() >= std::size_t{128} << 20);
  }
  stream.sync();
  context.trim_pool();
  CHECK(context.reserved_bytes() <= before);
}

TEMPLATE_TEST_CASE("the host waits for the work on memory that it shares", "[memory]", PinnedBuffer<unsigned>,
                   ManagedBuffer<unsigned>) {
  const Fixture with;
  auto shared = TestType::from_host(with.context, Values{1, 2});
  Buffer copy = with.zeros(2);

  with.module.slow_copy(with.stream, over(2), shared, copy, Fixture::kSlow);
  shared[0] = 9;
  CHECK(copy.to_host(with.stream) == Values{1, 2});

  with.module.slow_copy(with.stream, over(2), with.buffer({3, 4}), shared, Fixture::kSlow);
  CHECK(Values(shared.begin(), shared.end()) == Values{3, 4});

  with.module.slow_copy(with.stream, over(2), with.buffer({5, 6}), copy, Fixture::kSlow);
  copy.copy_to_host(with.other, shared);
  CHECK(std::as_const(shared)[1] == 6);
  CHECK(Buffer::from_host(with.stream, shared).to_host(with.stream) == Values{5, 6});
  CHECK_THAT(error_of<Error>([&] { shared[2]; }), Catch::Contains("index 2 is out of bounds"));
}

TEST_CASE_METHOD(Fixture, "a copy between contexts is ordered on both sides", "[memory]") {
  // The second context is of the same kind, unless this machine has just one GPU.
  const Context far = Context::gpu_count() > 1 ? Context(1) : Context::cpu();
  const Stream far_stream = far.new_stream();
  const auto far_module = host_kernels::load(far);
  const Stream& carrier = GENERATE(true, false) ? other : far_stream;

  Buffer source = zeros(2);
  Buffer destination = Buffer::zeroed(far_stream, 2);
  module.slow_copy(stream, over(2), buffer({1, 2}), source, kSlow);
  destination.copy_from(carrier, source);
  source.zero(stream);
  far_module.step(far_stream, over(2), destination, times_plus(10, 0));
  CHECK(destination.to_host(far_stream) == Values{10, 20});
}

}  // namespace oxide::test
