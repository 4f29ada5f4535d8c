#include "runtime/allocation.hpp"

#include <oxide/host/error.hpp>
#include <string>

#include "runtime/runtime.hpp"

namespace oxide::detail {
namespace {

/// Tries again after freeing what only work in flight was holding.
template <class Allocate>
auto allocate_or_throw(Runtime& runtime, std::size_t bytes, const char* kind, const Allocate& allocate) {
  runtime.collect();
  if (auto memory = allocate()) return memory;
  runtime.collect_all();
  if (auto memory = allocate()) return memory;
  throw DeviceError("out of memory: cannot allocate " + std::to_string(bytes) + " bytes of " + kind + " memory on " +
                    runtime.backend().info().name);
}

}  // namespace

std::shared_ptr<Allocation> Allocation::on_device(const std::shared_ptr<Runtime>& runtime,
                                                  const std::shared_ptr<Timeline>& timeline, std::size_t bytes) {
  if (bytes == 0) return enter(runtime, MemoryKind::Device, {}, nullptr);
  return allocate_or_throw(*runtime, bytes, "device", [&]() -> std::shared_ptr<Allocation> {
    const auto held = runtime->lock();
    std::byte* data = timeline->queue().allocate(bytes);
    if (data == nullptr) return nullptr;
    auto allocation = enter(runtime, MemoryKind::Device, {data, bytes}, nullptr);
    // The memory exists only from this point of the timeline on.
    allocation->history_.record(timeline, timeline->advance(/*expects_wait=*/false),
                                Access::to(allocation->range_, /*writes=*/true));
    return allocation;
  });
}

std::shared_ptr<Allocation> Allocation::on_host(const std::shared_ptr<Runtime>& runtime, MemoryKind kind,
                                                std::size_t bytes) {
  if (bytes == 0) return enter(runtime, kind, {}, nullptr);
  const auto memory = allocate_or_throw(*runtime, bytes, kind == MemoryKind::Pinned ? "pinned" : "managed",
                                        [&] { return runtime->backend().allocate_host(kind, bytes); });
  return enter(runtime, kind, {memory.get(), bytes}, memory);
}

std::shared_ptr<Allocation> Allocation::foreign(const std::shared_ptr<Runtime>& runtime, Range range,
                                                std::shared_ptr<void> owner) {
  const auto held = runtime->lock();
  if (auto owned = runtime->addresses().share_owned(range)) return owned;
  return enter(runtime, MemoryKind::Foreign, range, std::move(owner));
}

Allocation::Allocation(std::shared_ptr<Runtime> runtime, MemoryKind kind, Range range, std::shared_ptr<void> owner)
    : runtime_(std::move(runtime)), kind_(kind), range_(range), owner_(std::move(owner)) {}

Allocation::~Allocation() {
  if (range_.empty()) return;
  release();
  runtime_->collect();
}

History& Allocation::history() {
  return kind_ == MemoryKind::Foreign ? runtime_->addresses().foreign_history() : history_;
}

std::shared_ptr<Allocation> Allocation::enter(const std::shared_ptr<Runtime>& runtime, MemoryKind kind, Range range,
                                              std::shared_ptr<void> owner) {
  auto allocation = std::make_shared<Allocation>(runtime, kind, range, std::move(owner));
  const auto held = runtime->lock();
  if (!range.empty()) runtime->addresses().add(*allocation);
  return allocation;
}

void Allocation::release() {
  const auto held = runtime_->lock();
  runtime_->addresses().remove(*this);
  const auto work = [this] { return history().conflicts(Access::to(range_, /*writes=*/true)); };
  if (kind_ != MemoryKind::Device) {
    if (owner_.use_count() != 0) runtime_->retire(work(), std::move(owner_));
  } else if (Timeline* timeline = history_.only_timeline(); timeline != nullptr && !timeline->is_borrowed()) {
    timeline->queue().free(range_);
  } else {
    // Freeing it in one timeline's order would make that one wait for the others.
    runtime_->retire(work(), range_);
  }
}

}  // namespace oxide::detail
