#include "runtime/schedule.hpp"

#include <algorithm>
#include <string>

#include "runtime/internals.hpp"
#include "runtime/runtime.hpp"

namespace oxide::detail {
namespace {

/// Nesting takes stack. A chain that grows at its end does not nest.
constexpr int kDeepestNesting = 2000;

/// Puts each chain of tasks on one timeline, and each further branch on a lane of its own.
class StreamSchedule final : public Schedule {
 public:
  std::shared_ptr<Marker> run(const DeviceOperation& operation, std::shared_ptr<Runtime> runtime,
                              const std::shared_ptr<Timeline>& timeline) {
    runtime_ = std::move(runtime);
    Frontier start;
    if (timeline) {
      const auto held = runtime_->lock();
      started_.push_back({{timeline, timeline->advance(/*expects_wait=*/false)}});
      start = {0};
    }
    const Frontier ends = walk(operation, start);
    if (ends.empty()) return nullptr;

    const auto held = runtime_->lock();
    Timeline& last = timeline ? *timeline : *started_[ends.front()].ticket.timeline;
    follow(last, ends);
    return last.marker(last.advance(/*expects_wait=*/true));
  }

 private:
  struct Started {
    Ticket ticket;
    bool is_continued = false;
  };

  void add(const std::shared_ptr<const Task>& task, const Frontier& after, std::span<const Interval>) override {
    const auto held = runtime_->lock();
    const auto open = std::ranges::find_if(after, [this](std::size_t each) { return !started_[each].is_continued; });
    if (open != after.end()) started_[*open].is_continued = true;
    const auto timeline = open != after.end() ? started_[*open].ticket.timeline : runtime_->lane();
    follow(*timeline, after);
    started_.push_back({{timeline, submit(timeline, task->uses, task->command)}});
  }

  std::size_t size() const override { return started_.size(); }

  // A marker placed later would make the second branch wait for the first.
  void fork(const Frontier& after) override {
    for (const std::size_t each : after) {
      const auto held = runtime_->lock();
      started_[each].ticket.timeline->marker(started_[each].ticket.position);
    }
  }

  void follow(Timeline& timeline, const Frontier& tasks) {
    for (const std::size_t each : tasks) timeline.follow(started_[each].ticket);
  }

  std::vector<Started> started_;
};

}  // namespace

Frontier Schedule::walk(const DeviceOperation& operation, Frontier after, int depth) {
  const Step* last = Internals::last_step(operation).get();
  if (last != nullptr && last->error) std::rethrow_exception(last->error);
  if (depth > kDeepestNesting) {
    throw LaunchError("cannot run an operation nested more than " + std::to_string(kDeepestNesting) +
                      " deep: zip a vector, or extend a chain at its end");
  }
  std::vector<const Step*> steps;
  for (const Step* step = last; step != nullptr; step = step->previous.get()) steps.push_back(step);
  for (; !steps.empty(); steps.pop_back()) after = walk_step(*steps.back(), after, depth);
  return after;
}

Frontier Schedule::walk_step(const Step& step, const Frontier& after, int depth) {
  if (const auto* branches = std::get_if<Step::Branches>(&step.work)) return walk_branches(*branches, after, depth);
  if (const auto* continuation = std::get_if<Continuation>(&step.work)) {
    if (continuation->reads_results) read_results();
    return walk(continuation->make_next(), after, depth + 1);
  }
  const auto& task = std::get<std::shared_ptr<const Task>>(step.work);
  if (!runtime_) runtime_ = task->runtime;
  if (task->runtime != runtime_) std::rethrow_exception(mixed_contexts());
  add(task, after, beside_);
  return {size() - 1};
}

Frontier Schedule::walk_branches(const Step::Branches& branches, const Frontier& after, int depth) {
  if (branches.size() > 1) fork(after);
  Frontier ends;
  beside_.push_back({size(), size()});
  for (const DeviceOperation& branch : branches) {
    const std::size_t first = beside_.back().end = size();
    const Frontier branch_ends = walk(branch, after, depth + 1);
    if (size() != first) ends.insert(ends.end(), branch_ends.begin(), branch_ends.end());
  }
  beside_.pop_back();
  return ends.empty() ? after : ends;
}

std::shared_ptr<Marker> start(const DeviceOperation& operation, std::shared_ptr<Runtime> runtime,
                              const std::shared_ptr<Timeline>& timeline) {
  return StreamSchedule().run(operation, std::move(runtime), timeline);
}

}  // namespace oxide::detail
