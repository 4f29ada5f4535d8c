// Times the transformer samples against a device copy of as many bytes, and against PyTorch. The argument is the
// script that times PyTorch.
// First, since the timer uses the CUDA runtime's header.
#include <oxide/cuda.hpp>

#include <cstdlib>
#include <deque>
#include <memory>

#include "gpu_timer.hpp"
#include "transformer/cases.hpp"

using namespace oxide;
using transformer::Case;
using transformer::Cases;

namespace {

struct Size {
  std::size_t rows;
  unsigned columns;
};

/// The first is the one that has targets.
constexpr Size kMatrices[] = {{8192, 8192},  {65536, 768},  {8192, 8191}, {2048, 50257},
                              {512, 131072}, {262144, 128}, {64, 4096}};

double seconds_of(const Stream& stream, const Case& step) {
  step.enqueue();
  bench::require(step.is_right(), step.name);
  return bench::gpu_seconds(stream.native_handle(), step.enqueue);
}

void against_copy(const Stream& stream, const std::vector<Case>& steps, const std::string& size, double target = 0) {
  for (const Case& step : steps) {
    const auto source = DeviceBuffer<char>::zeroed(stream, step.bytes / 2);
    auto destination = DeviceBuffer<char>::zeroed(stream, step.bytes / 2);
    const auto copy = [&] {
      bench::check(cudaMemcpyAsync(destination.data(), source.data(), source.len(), cudaMemcpyDeviceToDevice,
                                   stream.native_handle()));
    };
    bench::report({step.name + ", " + size, "device copy", seconds_of(stream, step),
                   bench::gpu_seconds(stream.native_handle(), copy), target});
  }
}

/// Three for each matrix, or none if PyTorch cannot run.
std::deque<double> pytorch_seconds(const char* script) {
  setenv("OXIDE_PEER_SCRIPT", script, 1);
  std::string command = "python3 \"$OXIDE_PEER_SCRIPT\"";
  for (const auto& [rows, columns] : kMatrices) command += " " + std::to_string(rows) + " " + std::to_string(columns);
  // NOLINTNEXTLINE(bugprone-command-processor): the path reaches the shell only as a variable.
  const std::unique_ptr<FILE, int (*)(FILE*)> output(popen(command.c_str(), "r"), pclose);
  std::deque<double> seconds;
  for (char line[64]; output && std::fgets(line, sizeof line, output.get());) seconds.push_back(std::stod(line));
  return seconds.size() == 3 * std::size(kMatrices) ? seconds : std::deque<double>{};
}

void against_pytorch(const Stream& stream, const char* script) {
  auto peer = pytorch_seconds(script);
  if (peer.empty()) return bench::skip("python3 has no PyTorch that runs on this GPU");
  std::deque targets{1.4, 2.5, 4.0};
  for (const auto& [rows, columns] : kMatrices) {
    for (const Case& step : Cases(stream, 0).normalization(rows, columns)) {
      bench::report({step.name + ", " + std::to_string(rows) + "×" + std::to_string(columns), "PyTorch eager",
                     seconds_of(stream, step), peer.front(), targets.front()});
      peer.pop_front();
      targets.pop_front();
      targets.push_back(0);
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  if (!bench::has_gpu()) return 0;
  constexpr double kTarget = 0.9;
  const Stream stream = Context(0).new_stream();
  const Cases aligned(stream, 0);
  const Cases unaligned(stream, 1);
  against_copy(stream, aligned.elementwise<float>(1 << 26), "2^26", kTarget);
  against_copy(stream, aligned.elementwise<bf16>(1 << 26), "2^26", kTarget);
  against_copy(stream, aligned.attention({8, 2048, 32, 128}), "8×2048×32×128", kTarget);

  against_copy(stream, unaligned.elementwise<float>(50'000'017), "50000017 unaligned");
  against_copy(stream, unaligned.elementwise<bf16>(50'000'017), "50000017 unaligned");
  against_copy(stream, aligned.elementwise<bf16>(100'003), "100003");
  against_copy(stream, aligned.attention({13, 1021, 25, 80}), "13×1021×25×80");
  against_copy(stream, unaligned.attention({13, 1021, 25, 78}), "13×1021×25×78 unaligned");
  against_pytorch(stream, argv[1]);
}
