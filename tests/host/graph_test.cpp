#include "fixture.hpp"

namespace oxide::test {

TEST_CASE_METHOD(Fixture, "a graph replays its kernels and copies on any stream", "[graph]") {
  auto input = PinnedBuffer<unsigned>::zeroed(context, 2);
  auto output = PinnedBuffer<unsigned>::zeroed(context, 2);
  Graph graph;
  {
    Buffer a = zeros(2);
    Buffer b = buffer({8, 8});
    Buffer sum = zeros(2);
    const auto loaded = host_kernels::load(context);
    graph = zip(a.copy_from_host_async(input), b.view(0, 1).zero_async())
                .and_then([&] { return loaded.add_async(over(2), a, b, sum); })
                .and_then(sum.copy_to_host_async(output))
                .record();
  }
  CHECK(output[1] == 0);
  for (unsigned run = 1; run <= 4; ++run) {
    input[0] = input[1] = run;
    graph.launch(run % 2 == 0 ? stream : other);
    CHECK(Values(output.begin(), output.end()) == Values{run, run + 8});
  }
}

TEST_CASE_METHOD(Fixture, "conflicting branches of a graph keep argument order", "[graph]") {
  Buffer source = buffer({1});
  Buffer values = zeros(1);
  const auto slow = module.slow_copy_async(over(1), source, values, kSlow);
  const auto step = [&](unsigned digit) { return module.step_async(over(1), values, times_plus(10, digit)); };
  zip(slow.and_then(step(2)), zip(source.zero_async(), step(3)), step(4)).record().launch(stream);
  CHECK(values.to_host(other) == Values{1234});
}

TEST_CASE_METHOD(Fixture, "a graph waits for conflicting work on other streams", "[graph]") {
  Buffer values = zeros(1);
  const Graph graph = module.step_async(over(1), values, times_plus(10, 2)).record();
  module.slow_copy(stream, over(1), buffer({1}), values, kSlow);
  graph.launch(other);
  graph.launch(stream);
  CHECK(values.to_host(other) == Values{122});
}

TEST_CASE_METHOD(Fixture, "cluster and cooperative launches can be recorded", "[graph]") {
  Buffer values = buffer(iota(128));
  module.any_cluster_async({.grid_dim = 4, .cluster_dim = 4}, values.view(0, 1))
      .and_then(module.reverse_in_place_async(over(128), values))
      .record()
      .launch(stream);
  CHECK(values.view(125, 3).to_host(stream) == Values{2, 1, 4});
}

TEST_CASE_METHOD(Fixture, "what a graph cannot do is refused", "[graph]") {
  Buffer values = zeros(1);
  CHECK_REFUSED(values.to_host_async().and_then([&](const Values&) { return values.zero_async(); }).record(),
                "waits for a value on the host");
  CHECK_REFUSED(values.zero_async().record().launch(Context::cpu().default_stream()), "another context");
}

}  // namespace oxide::test
