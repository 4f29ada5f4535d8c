// The hazard tracker against queues that run nothing and only note what they would wait for.
#include <array>
#include <catch2/catch.hpp>
#include <random>

#include "runtime/hazards.hpp"

namespace oxide::detail {
namespace {

constexpr std::size_t kQueues = 4;

/// How many commands of each queue come before a point.
using Progress = std::array<int, kQueues>;

struct NotingMarker final : Marker {
  Progress progress{};

  bool reached() const override { return false; }
  void wait() const override {}
  float milliseconds_since(const Marker&) const override { return 0; }
};

struct NotingQueue final : Queue {
  std::size_t id = 0;
  Progress progress{};
  int marks = 0;

  void submit(const Command&) override { ++progress[id]; }
  std::shared_ptr<Marker> mark(bool) override {
    ++marks;
    auto marker = std::make_shared<NotingMarker>();
    marker->progress = progress;
    return marker;
  }
  void follow(const std::shared_ptr<Marker>& marker) override {
    const Progress& other = static_cast<const NotingMarker&>(*marker).progress;
    for (std::size_t i = 0; i < kQueues; ++i) progress[i] = std::max(progress[i], other[i]);
  }
  void replay(const Recording&) override {}
  void sync() override {}
  std::byte* allocate(std::size_t) override { return nullptr; }
  void free(Range) noexcept override {}
};

class Timelines {
 public:
  explicit Timelines(std::size_t count = kQueues) {
    const auto population = std::make_shared<std::atomic<int>>();
    for (std::size_t i = 0; i < count; ++i) {
      auto queue = std::make_unique<NotingQueue>();
      queue->id = i;
      timelines_.push_back(std::make_shared<Timeline>(std::move(queue), /*is_borrowed=*/false, population));
    }
  }

  Progress use(std::size_t id, const Access& access) {
    submit(timelines_[id], std::array{Use{&history_, access}}, Zero{});
    return queue(id).progress;
  }
  NotingQueue& queue(std::size_t id) { return static_cast<NotingQueue&>(timelines_[id]->queue()); }
  std::size_t remembered() const { return history_.conflicts(Access::to_everything(/*writes=*/true)).size(); }

 private:
  std::vector<std::shared_ptr<Timeline>> timelines_;
  History history_;
};

}  // namespace

TEST_CASE("every conflicting pair is ordered", "[ordering]") {
  struct Done {
    std::size_t queue;
    Access access;
    Progress progress;
  };
  // Small pieces of a large object fill the history, so that it has to merge them.
  const std::uintptr_t size = GENERATE(8, 100, 100'000);
  std::mt19937 random(GENERATE(1, 2, 3));
  Timelines timelines;
  std::vector<Done> done;
  int unordered = 0;
  for (int i = 0; i < 3000; ++i) {
    const std::uintptr_t begin = random() % size;
    const Access access{begin, begin + random() % 40, random() % 3 == 0};
    const std::size_t queue = random() % kQueues;
    const Progress progress = timelines.use(queue, access);
    for (const Done& earlier : done) {
      unordered += earlier.access.conflicts_with(access) && progress[earlier.queue] < earlier.progress[earlier.queue];
    }
    done.push_back({queue, access, progress});
  }
  CHECK(unordered == 0);
  CHECK(timelines.remembered() < 256);
}

TEST_CASE("readers, and writers of different parts, do not wait for each other", "[ordering]") {
  Timelines timelines;
  timelines.use(0, {0, 10, false});
  timelines.use(0, {10, 20, true});
  CHECK(timelines.use(1, {0, 10, false}) == Progress{0, 1});
  CHECK(timelines.use(1, {20, 30, true}) == Progress{0, 2});
}

TEST_CASE("a consumer waits for its producer and not for the work queued after it", "[ordering]") {
  Timelines timelines;
  for (std::uintptr_t piece = 0; piece < 8; ++piece) timelines.use(0, {piece, piece + 1, true});
  CHECK(timelines.use(1, {2, 3, false}) == Progress{3, 1});
}

TEST_CASE("work on the only stream places no markers and leaves no growing history", "[ordering]") {
  Timelines timelines(1);
  for (int i = 0; i < 1000; ++i) timelines.use(0, {0, 10, i % 3 == 0});
  CHECK(timelines.queue(0).marks == 0);
  CHECK(timelines.remembered() <= 2);
}

}  // namespace oxide::detail
