// Each test delays one side of a conflict, so that it fails if the other side does not wait.
#include <optional>

#include "fixture.hpp"

namespace oxide::test {

TEST_CASE_METHOD(Fixture, "conflicting uses on two streams are ordered", "[hazard]") {
  Buffer source = buffer({1, 2, 3});
  Buffer middle = zeros(3);
  const Stream first = GENERATE(true, false) ? stream : context.default_stream();
  module.slow_copy(first, over(3), source, middle, kSlow);

  SECTION("a read after a write") { CHECK(middle.view(1, 2).to_host(other) == Values{2, 3}); }
  SECTION("a write after a write") {
    middle.view(2, 1).zero(other);
    CHECK(middle.to_host(first) == Values{1, 2, 0});
  }
  SECTION("a write after a read") {
    source.zero(other);
    CHECK(middle.to_host(first) == Values{1, 2, 3});
  }
}

TEST_CASE_METHOD(Fixture, "work outlives every handle that it was given", "[hazard]") {
  Buffer out = zeros(3);
  {
    const Stream passing = context.new_stream();
    const auto loaded = host_kernels::load(context);
    auto pinned = PinnedBuffer<unsigned>::zeroed(context, 3);
    loaded.slow_copy(passing, over(3), buffer({4, 5, 6}), pinned, kSlow);
    loaded.slow_copy(other, over(3), pinned, out, kSlow);
  }
  // These would reuse memory that was freed too early.
  for (int i = 0; i < 8; ++i) buffer({9, 9, 9});
  CHECK(out.to_host(stream) == Values{4, 5, 6});
}

TEST_CASE("a view outlives its buffer, and a stream its context", "[hazard]") {
  const Stream stream = Context::best_available().new_stream();
  const DeviceView<unsigned> view = Buffer::from_host(stream, iota(6)).view(2, 2);
  Buffer::zeroed(stream, 6);
  CHECK(view.to_host(stream) == Values{2, 3});
}

TEST_CASE("a context may be dropped with work in flight", "[hazard]") {
  std::optional<Event> done;
  {
    const Context context = Context::cpu();
    const Stream stream = context.default_stream();
    host_kernels::load(context).slow_copy(stream, over(1), Buffer::zeroed(stream, 1), Buffer::zeroed(stream, 1),
                                          Fixture::kSlow);
    done = stream.record();
  }
  CHECK(done->ready());
}

TEST_CASE_METHOD(Fixture, "a constant is set between the launches around it", "[hazard]") {
  Buffer early = zeros(1);
  Buffer late = buffer({1});
  module.set_factor(other, 2);
  module.slow_copy(stream, over(1), buffer({1}), early, kSlow);
  module.scale_by_constant(stream, over(1), early);
  module.set_factor(other, 3);
  module.scale_by_constant(context.default_stream(), over(1), late);
  CHECK(early.to_host(stream) == Values{2});
  CHECK(late.to_host(stream) == Values{3});
}

TEST_CASE_METHOD(Fixture, "launches that write a device global are ordered", "[hazard]") {
  Buffer first = zeros(1);
  Buffer second = Buffer::zeroed(other, 1);
  module.slow_copy(stream, over(1), zeros(1), first, kSlow);
  module.exchange_latest(stream, {}, 1, first);
  module.exchange_latest(other, {}, 2, second);
  CHECK(second.to_host(other) == Values{1});
}

TEST_CASE_METHOD(Fixture, "an event orders streams, and times the work between two", "[hazard]") {
  const Event start = stream.record();
  module.slow_copy(stream, over(1), zeros(1), zeros(1), kSlow);
  const Event stop = stream.record();
  other.wait(stop);
  other.sync();
  CHECK(stop.ready());
  CHECK(stop.milliseconds_since(start) > 0);
}

}  // namespace oxide::test
