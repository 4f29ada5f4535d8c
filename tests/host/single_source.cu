// oxide::launch, in a program that checks itself: Catch2 would take long to compile for each target.
#include <cstdio>
#include <oxide/device.hpp>
#include <oxide/host.hpp>
#include <string_view>
#include <vector>

using namespace oxide;

namespace {

int failures = 0;

void check(bool holds, const char* what) {
  if (holds) return;
  std::printf("failed: %s\n", what);
  ++failures;
}

template <class Action>
void check_refused(const char* cause, const Action& action) {
  try {
    action();
    check(false, cause);
  } catch (const LaunchError& error) {
    check(std::string_view(error.what()).find(cause) != std::string_view::npos, error.what());
  }
}

}  // namespace

template <class T>
[[oxide::kernel, oxide::block(32)]]
void scale(Slice<const T> in, DisjointSlice<T> out, T factor) {
  expects(in.len() == out.len());
  if (auto slot = out.get_mut_indexed()) *slot = in[slot.index()] * factor;
}

template <class Function>
[[oxide::kernel]]
void generate(DisjointSlice<int> out, Function function) {
  if (auto slot = out.get_mut_indexed()) *slot = function(slot.index());
}

int main() {
#ifdef NEEDS_GPU
  if (Context::gpu_count() == 0) return std::puts("skipped: no GPU") < 0;
#endif
  const auto context = Context::best_available();
  const auto stream = context.default_stream();
  const auto config = LaunchConfig::for_num_elems(3);
  auto in = DeviceBuffer<int>::from_host(stream, {1, 2, 3});
  auto out = DeviceBuffer<int>::zeroed(stream, 3);

  launch<scale<int>>(stream, config, in, out, 2);
  check(out.to_host(stream) == std::vector{2, 4, 6}, "a template kernel");
  auto doubles = DeviceBuffer<double>::zeroed(stream, 1);
  launch<scale<double>>(stream, config, DeviceBuffer<double>::from_host(stream, {1.5}), doubles, 3);
  check(doubles.to_host(stream) == std::vector{4.5}, "another instantiation, with a converted argument");
  check_refused("it expects", [&] { launch<scale<int>>(stream, config, in.view(0, 2), out, 2); });
  check_refused("overlaps", [&] { launch<scale<int>>(stream, config, in, in, 2); });
  check_refused("must be 32", [&] { launch<scale<int>>(stream, {.block_dim = 3}, in, out, 2); });
  check(max_blocks<scale<int>>(context) > 0, "the most resident blocks");

  const auto reader_of = [](Slice<const int> values) {
    return [offset = char{10}, values](std::size_t i) { return values[2 - i] + offset; };
  };
  const auto reversed = reader_of(std::as_const(in).slice());
  constexpr auto kGenerate = generate<std::remove_const_t<decltype(reversed)>>;
  launch<kGenerate>(context.new_stream(), config, out, reversed);
  check(out.to_host(stream) == std::vector{13, 12, 11}, "a lambda that captures a slice");
  check_refused("overlaps", [&] { launch<kGenerate>(stream, config, in, reversed); });

  const DeviceOperation later = launch_async<kGenerate>(context, config, out.view(0, 1), reversed);
  out.zero(stream);
  in = {};
  later.record().launch(stream);
  check(out.to_host(stream) == std::vector{13, 0, 0}, "an operation keeps a captured slice's buffer");

  const auto dangling = reader_of(DeviceBuffer<int>::zeroed(stream, 3).slice());
  check_refused("has been dropped", [&] { launch<kGenerate>(stream, config, out, dangling); });

  const auto too_short = reader_of(out.view(0, 2).slice());
  try {
    launch<kGenerate>(stream, config, DeviceBuffer<int>::zeroed(stream, 1), too_short);
    stream.sync();
    check(false, "a captured slice is bounds-checked");
  } catch (const DeviceError& error) {
    check(std::string_view(error.what()).find("index 2") != std::string_view::npos, error.what());
  }
  return failures;
}
