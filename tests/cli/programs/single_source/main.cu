#include <cstdio>
#include <oxide/host.hpp>
#include <string>

struct Offset {
  int value;
};

template <class Function>
[[oxide::kernel]] void tabulate(oxide::DisjointSlice<int> out, Offset offset, Function function) {
  if (auto slot = out.get_mut_indexed()) *slot = offset.value + function(static_cast<int>(slot.index()));
}

int main(int argc, char** argv) {
  auto ctx = oxide::Context::best_available();
  auto stream = ctx.default_stream();
  auto out = oxide::DeviceBuffer<int>::zeroed(stream, 4);
  const auto times = [step = std::stoi(argv[1])](int i) { return i * step; };
  oxide::launch<tabulate<decltype(times)>>(stream, oxide::LaunchConfig::for_num_elems(out.len()), out, Offset{0},
                                           times);
  for (const int value : out.to_host(stream)) std::printf("%d ", value);
  std::puts(argv[argc - 1]);
  return argc;
}
