#include "runtime/runtime.hpp"

#include <algorithm>
#include <oxide/host/error.hpp>

#include "runtime/source_kernels.hpp"

namespace oxide::detail {
namespace {

/// Work that has failed is over too.
bool is_over(const Ticket& ticket) {
  try {
    return ticket.timeline->reached(ticket.position);
  } catch (const DeviceError&) {
    return true;
  }
}

}  // namespace

Runtime::Runtime(std::unique_ptr<Backend> backend)
    : backend_(std::move(backend)),
      housekeeping_(backend_->create_queue()),
      source_kernels_(std::make_unique<SourceKernels>(*this)) {}

Runtime::~Runtime() {
  source_kernels_.reset();
  staging_.retire_all();
  collect_all();
}

const std::shared_ptr<Timeline>& Runtime::lane() {
  for (std::shared_ptr<Timeline>& lane : lanes_) {
    if (!lane) lane = make_timeline(backend_->create_queue(), /*is_borrowed=*/false);
    if (lane->reached(lane->last())) return lane;
  }
  return lanes_[next_lane_++ % lanes_.size()];
}

void Runtime::retire(std::vector<Ticket> work, std::shared_ptr<void> object) {
  retired_.push_back({std::move(work), std::move(object)});
}

void Runtime::retire(std::vector<Ticket> work, Range memory) {
  const auto free = [this, memory](void*) { housekeeping_->free(memory); };
  retire(std::move(work), std::shared_ptr<void>(memory.data(), free));
}

std::shared_ptr<Timeline> Runtime::default_timeline() {
  const Lock held = lock();
  if (!default_timeline_) default_timeline_ = make_timeline(backend_->default_queue(), /*is_borrowed=*/false);
  return default_timeline_;
}

std::shared_ptr<Timeline> Runtime::make_timeline(std::unique_ptr<Queue> queue, bool is_borrowed) {
  return std::make_shared<Timeline>(std::move(queue), is_borrowed, timeline_count_);
}

void Runtime::wait(std::span<const Ticket> work) {
  for (const auto& [timeline, position] : work) {
    Lock held = lock();
    const auto marker = timeline->marker(position);
    if (!marker) continue;
    held.unlock();
    marker->wait();
    held.lock();
    timeline->note_reached(position);
  }
}

void Runtime::sync(Timeline& timeline) {
  Lock held = lock();
  const std::uint64_t position = timeline.last();
  held.unlock();
  timeline.queue().sync();
  held.lock();
  timeline.note_reached(position);
  held.unlock();
  drop_finished(/*looks_past_unfinished=*/true);
}

void Runtime::collect() noexcept { drop_finished(/*looks_past_unfinished=*/false); }

void Runtime::collect_all() noexcept {
  Lock held = lock();
  std::list<Retired> all = std::exchange(retired_, {});
  held.unlock();
  const auto ignoring_failure = [](const auto& action) {
    try {
      action();
    } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): it goes to those who wait for results.
    }
  };
  for (Retired& retired : all) {
    for (const Ticket& ticket : retired.work) ignoring_failure([&] { wait({&ticket, 1}); });
    retired.object.reset();
  }
  ignoring_failure([&] { housekeeping_->sync(); });
}

void Runtime::drop_finished(bool looks_past_unfinished) noexcept {
  // Destroyed after the lock is released, since a foreign owner's destructor may take locks of its own.
  std::vector<Retired> finished;
  const Lock held = lock();
  for (auto retired = retired_.begin(); retired != retired_.end();) {
    if (std::ranges::all_of(retired->work, is_over)) {
      finished.push_back(std::move(*retired));
      retired = retired_.erase(retired);
    } else if (looks_past_unfinished) {
      ++retired;
    } else {
      break;
    }
  }
}

}  // namespace oxide::detail
