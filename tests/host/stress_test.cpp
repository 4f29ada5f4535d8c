// Threads use streams at random, and never say how their work is ordered. Each keeps a serial model on the host.
#include <unistd.h>

#include <array>
#include <fstream>
#include <future>
#include <random>

#include "fixture.hpp"

namespace oxide::test {
namespace {

constexpr std::size_t kLength = 64;
constexpr int kThreads = 4;
constexpr int kStreams = 8;
constexpr int kOperations = 100'000;
constexpr int kRounds = 5;

std::size_t resident_bytes() {
  std::size_t total = 0;
  std::size_t resident = 0;
  std::ifstream("/proc/self/statm") >> total >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

struct Common : Fixture {
  std::vector<Stream> streams;
  /// Every thread adds to it without atomics, so an addition is lost if two launches overlap.
  Buffer total = zeros(kLength);
  Buffer constants = buffer(iota(kLength));
};

class User {
 public:
  User(Common& common, unsigned seed) : common_(common), module_(common.module), random_(seed) {
    for (std::size_t i = 0; i < buffers_.size(); ++i) replace(i);
  }

  void act() {
    const std::size_t first = below(buffers_.size());
    const std::size_t second = (first + 1 + below(buffers_.size() - 1)) % buffers_.size();
    const std::size_t offset = below(kLength);
    const std::size_t count = below(kLength - offset + 1);
    auto to = buffers_[first].view(offset, count);
    const auto from = buffers_[second].view(offset, count);
    const auto to_model = std::span(models_[first]).subspan(offset, count);
    const auto from_model = std::span(models_[second]).subspan(offset, count);
    const Affine map = times_plus(random_() | 1, random_());
    const auto apply = [&](std::span<unsigned> model) {
      for (unsigned& value : model) value = value * map.scale + map.shift;
    };

    switch (below(12)) {
      case 0:
        return replace(first);
      case 1:
        to.copy_from(stream(), from);
        std::ranges::copy(from_model, to_model.begin());
        return;
      case 2:
        std::ranges::generate(to_model, std::ref(random_));
        return to.copy_from_host(stream(), to_model);
      case 3:
        module_.add(stream(), over(count), from, common_.constants.view(0, count), to);
        for (unsigned i = 0; i < count; ++i) to_model[i] = from_model[i] + i;
        return;
      case 4:
        ++additions_;
        return module_.step(stream(), over(kLength), common_.total, times_plus(1, 1));
      case 5:
      case 6: {
        const auto both = zip(module_.step_async(over(count), from, map), to.copy_from_async(from));
        apply(from_model);
        std::ranges::copy(from_model, to_model.begin());
        if (below(16) == 0) return both.record().launch(stream());
        both.start();
        return;
      }
      case 7:
        return below(8) == 0 ? compare(first) : compare_later(first);
      default:
        apply(to_model);
        return module_.step(stream(), over(count), to, map);
    }
  }

  int mismatches() {
    for (std::size_t i = 0; i < buffers_.size(); ++i) compare(i);
    return mismatches_;
  }
  unsigned additions() const { return additions_; }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }
  const Stream& stream() { return common_.streams[below(kStreams)]; }

  void replace(std::size_t i) {
    models_[i] = iota(kLength, random_());
    buffers_[i] = Buffer::from_host(stream(), models_[i]);
  }

  void compare(std::size_t i) { mismatches_ += buffers_[i].to_host(stream()) != models_[i]; }

  void compare_later(std::size_t i) {
    mismatches_ += !std::ranges::equal(pinned_.span(), pinned_model_);
    buffers_[i].copy_to_host(stream(), pinned_);
    pinned_model_ = models_[i];
  }

  Common& common_;
  const host_kernels::Module& module_;
  std::mt19937 random_;
  std::array<Buffer, 6> buffers_;
  std::array<Values, 6> models_;
  PinnedBuffer<unsigned> pinned_ = PinnedBuffer<unsigned>::zeroed(common_.context, kLength);
  Values pinned_model_ = Values(kLength);
  int mismatches_ = 0;
  unsigned additions_ = 0;
};

}  // namespace

TEST_CASE_METHOD(Common, "random work over many streams and threads matches a serial run", "[stress]") {
  for (int i = 0; i < kStreams; ++i) streams.push_back(context.new_stream());
  unsigned additions = 0;
  std::vector<std::size_t> resident;
  std::vector<std::size_t> reserved;

  for (int round = 0; round < kRounds; ++round) {
    std::vector<std::future<std::pair<int, unsigned>>> threads;
    threads.reserve(kThreads);
    for (int thread = 0; thread < kThreads; ++thread) {
      threads.push_back(std::async(std::launch::async, [this, seed = round * kThreads + thread] {
        User user(*this, seed);
        for (int i = 0; i < kOperations / kRounds / kThreads; ++i) user.act();
        return std::pair(user.mismatches(), user.additions());
      }));
    }
    for (auto& thread : threads) {
      const auto [mismatches, added] = thread.get();
      CHECK(mismatches == 0);
      additions += added;
    }
    CHECK(total.to_host(stream) == Values(kLength, additions));
    resident.push_back(resident_bytes());
    reserved.push_back(context.reserved_bytes());
  }

  CAPTURE(resident, reserved);
  CHECK(reserved.back() <= reserved.front() + (64 << 10));
  // A sanitizer holds on to freed memory.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  CHECK(resident.back() <= resident[1] + (8 << 20));
#endif
}

}  // namespace oxide::test
