// How a benchmark times its work on the host, and hands its rows to `run`.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

namespace oxide::bench {

struct Row {
  std::string work;
  std::string peer;
  double seconds = 0;
  double peer_seconds = 0;
  /// The least `peer_seconds / seconds` that meets the target, or 0 where there is none.
  double target = 0;
};

inline void report(const Row& row) {
  std::printf("row\t%s\t%s\t%.4g\t%.4g\t%g\n", row.work.c_str(), row.peer.c_str(), row.seconds, row.peer_seconds,
              row.target);
  std::fflush(stdout);
}

/// For a benchmark that cannot run on this machine. It then exits with 0.
inline void skip(const std::string& reason) { std::printf("skip\t%s\n", reason.c_str()); }

inline void require(bool condition, const std::string& what) {
  if (!condition) throw std::runtime_error("wrong result: " + what);
}

inline double median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

/// The median wall-clock time of `work()`, after one run to warm up.
template <class Work>
double wall_seconds(Work&& work, int runs = 9) {
  work();
  std::vector<double> samples;
  for (int run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    samples.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return median(samples);
}

}  // namespace oxide::bench
