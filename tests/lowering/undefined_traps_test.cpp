// The machine code of undefined.cu traps too, on a GPU or else on the CPU executor. A trap ends the context, so each
// kernel gets a process.
#include <sys/wait.h>
#include <unistd.h>

#include <climits>
#include <cstdio>

#include "undefined.oxide.hpp"

using namespace oxide;
using undefined::Module;

namespace {

struct Trap {
  decltype(&Module::magnitude) kernel;
  std::size_t length;
  int n;
  int m;
};

constexpr Trap kTraps[] = {
    {&Module::remainder_by_length, 0, 5, 0}, {&Module::lowest_over_minus_one, 64, 0, -1},
    {&Module::leading_zeros, 64, 0, 0},      {&Module::trailing_zeros, 64, 0, 0},
    {&Module::magnitude, 64, INT_MIN, 0},    {&Module::overflow_through_memory, 64, INT_MAX, INT_MAX},
    {&Module::claimed_alignment, 64, 0, 1},  {&Module::unset_lane, 0, 1, 1}};

bool fails_its_check(const Trap& trap) {
  const Context context = Context::best_available();
  const Stream stream = context.default_stream();
  const auto in = DeviceBuffer<int>::zeroed(stream, trap.length);
  auto out = DeviceBuffer<unsigned>::zeroed(stream, 1);
  try {
    (undefined::load(context).*trap.kernel)(stream, {.grid_dim = 1, .block_dim = 1}, in, out, trap.n, trap.m);
    stream.sync();
  } catch (const DeviceError& error) {
    std::puts(error.what());
    return std::string(error.what()).find("index ") != std::string::npos;
  }
  std::puts("a kernel did not trap");
  return false;
}

}  // namespace

int main() {
  int failures = 0;
  for (const Trap& trap : kTraps) {
    if (fork() == 0) return fails_its_check(trap) ? 0 : 1;
    int status = 0;
    wait(&status);
    failures += status == 0 ? 0 : 1;
  }
  return failures == 0 ? 0 : 1;
}
