// On a GPU, each kernel of loops.cu gives the CPU executor's result for the shortest slice that it accepts, and reports
// a fault for one element less. A trap ends the context, so each kernel gets a process.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

#include "loops.oxide.hpp"

using namespace oxide;
using loops::Module;

namespace {

constexpr int kSkipped = 77;
using Method = decltype(&Module::counted);

#define KERNEL(name) {#name, &Module::name}
constexpr std::pair<const char*, Method> kKernels[] = {KERNEL(counted),
                                                       KERNEL(row_times_column),
                                                       KERNEL(inclusive),
                                                       KERNEL(backwards),
                                                       KERNEL(do_while),
                                                       KERNEL(until_equal),
                                                       KERNEL(grid_stride),
                                                       KERNEL(second_variable),
                                                       KERNEL(halving),
                                                       KERNEL(doubling),
                                                       KERNEL(triangle),
                                                       KERNEL(whole_tiles),
                                                       KERNEL(split_index),
                                                       KERNEL(guarded),
                                                       KERNEL(clamped),
                                                       KERNEL(subslices),
                                                       KERNEL(guarded_tiles_with_barriers),
                                                       KERNEL(gather),
                                                       KERNEL(sparse_row),
                                                       KERNEL(stencil),
                                                       KERNEL(guarded_stencil),
                                                       KERNEL(overflowing),
                                                       KERNEL(overflowing_behind_a_guard)};

struct Outcome {
  std::vector<unsigned> sums;
  std::string fault;
};

Outcome run(const Context& context, Method method, std::size_t length) {
  std::vector<int> in(length);
  for (std::size_t i = 0; i < length; ++i) in[i] = static_cast<int>(i * 5 % 7);
  const Stream stream = context.default_stream();
  auto out = DeviceBuffer<unsigned>::zeroed(stream, 128);
  try {
    (loops::load(context).*method)(stream, {.grid_dim = 2, .block_dim = 64}, DeviceBuffer<int>::from_host(stream, in),
                                   out, 70, 65);
    return {.sums = out.to_host(stream)};
  } catch (const DeviceError& error) {
    return {.fault = error.what()};
  }
}

int test(const char* name, Method method) {
  if (Context::gpu_count() == 0) return kSkipped;
  std::size_t too_short = 0;
  std::size_t enough = 1 << 14;
  while (enough - too_short > 1) {
    const std::size_t length = (too_short + enough) / 2;
    (run(Context::cpu(), method, length).fault.empty() ? enough : too_short) = length;
  }

  const Context gpu(0);
  const Outcome passing = run(gpu, method, enough);
  const bool same_result = passing.fault.empty() && passing.sums == run(Context::cpu(), method, enough).sums;
  const std::string fault = run(gpu, method, too_short).fault;
  const std::string expected = run(Context::cpu(), method, too_short).fault;
  const std::size_t from = expected.find("index ");
  const bool same_fault = fault.find(name) != std::string::npos &&
                          fault.find(expected.substr(from, expected.find(',', from) - from)) != std::string::npos;
  std::printf("%s: %s; %s\n", same_result && same_fault ? "right" : "WRONG", fault.c_str(), expected.c_str());
  return same_result && same_fault ? 0 : 1;
}

}  // namespace

int main() {
  int failures = 0;
  for (const auto& [name, method] : kKernels) {
    if (fork() == 0) return test(name, method);
    int status = 0;
    wait(&status);
    if (WIFEXITED(status) && WEXITSTATUS(status) == kSkipped) return kSkipped;
    failures += status == 0 ? 0 : 1;
  }
  return failures == 0 ? 0 : 1;
}
