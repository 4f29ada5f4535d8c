#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>
#include <oxide/host/error.hpp>
#include <oxide/host/foreign.hpp>
#include <oxide/host/memory.hpp>
#include <string>

#include "runtime/allocation.hpp"
#include "runtime/internals.hpp"
#include "runtime/runtime.hpp"
#include "runtime/step.hpp"

namespace oxide::detail {
namespace {

using std::to_string;

std::size_t byte_count(std::size_t count, std::size_t element_size) {
  std::ptrdiff_t bytes = 0;
  if (__builtin_mul_overflow(count, element_size, &bytes)) {
    throw DeviceError("out of memory: no buffer can hold " + to_string(count) + " elements of " +
                      to_string(element_size) + " bytes");
  }
  return bytes;
}

// These three take memory that is not empty.
const std::shared_ptr<Runtime>& runtime_of(const Memory& memory) { return Internals::allocation(memory)->runtime(); }

Use use_of(const Memory& memory, bool writes) {
  return {&Internals::allocation(memory)->history(), Access::to(Internals::range(memory), writes)};
}

Runtime& shared_runtime(const Memory& memory, const Stream& stream) {
  if (runtime_of(memory) != Internals::runtime(stream)) throw LaunchError("the buffer belongs to another context");
  return *runtime_of(memory);
}

void check_sizes(std::size_t destination, std::size_t source) {
  if (destination == source) return;
  throw LaunchError("cannot copy " + to_string(source) + " bytes into " + to_string(destination) +
                    ": the lengths must be equal");
}

Copy checked_copy(const Memory& destination, const Memory& source) {
  check_sizes(destination.size(), source.size());
  const Range range = Internals::range(destination);
  if (Access::to(range, /*writes=*/true).conflicts_with(Access::to(Internals::range(source), /*writes=*/false))) {
    throw LaunchError("cannot copy between views that overlap");
  }
  return {range, source.data()};
}

/// A history knows only its own context's timelines, so one of those stands in for the copy: it first waits for the
/// work that conflicts with `far_use`, and then for the copy.
void copy_between_devices(const Stream& stream, const Use& near_use, Runtime& far, const Use& far_use,
                          const Copy& copy) {
  Runtime& near = *Internals::runtime(stream);
  far.backend().share_memory_with(near.backend());
  auto near_lock = near.lock(std::defer_lock);
  auto far_lock = far.lock(std::defer_lock);
  std::lock(near_lock, far_lock);

  const auto& timeline = Internals::timeline(stream);
  submit(far.lane(), {&far_use, 1}, /*expects_wait=*/true, [&](Queue& stand_in) {
    timeline->queue().follow(stand_in.mark(/*timed=*/false));
    stand_in.follow(timeline->marker(submit(timeline, {&near_use, 1}, copy)));
  });
}

void copy_through_host(const Stream& stream, const Memory& destination, const Memory& source) {
  const auto stream_for = [&](const Memory& memory) {
    return runtime_of(memory) == Internals::runtime(stream) ? stream : memory.context().new_stream();
  };
  std::vector<std::byte> bytes(source.size());
  source.download(stream_for(source), bytes);
  destination.upload(stream_for(destination), bytes);
}

DeviceOperation to_operation(const Command& command, std::initializer_list<BufferUse> uses) {
  auto task = std::make_shared<Task>(Task{.runtime = runtime_of(uses.begin()->memory), .command = command});
  for (const auto& [memory, writes] : uses) {
    if (runtime_of(memory) != task->runtime) std::rethrow_exception(mixed_contexts());
    task->owners.push_back(Internals::allocation(memory));
    task->uses.push_back(use_of(memory, writes));
  }
  return make_operation(std::move(task));
}

}  // namespace

Memory Memory::allocate(const Stream& stream, std::size_t count, std::size_t element_size) {
  const auto allocation =
      Allocation::on_device(Internals::runtime(stream), Internals::timeline(stream), byte_count(count, element_size));
  return {allocation, allocation->range()};
}

Memory Memory::allocate(const Context& context, MemoryKind kind, std::size_t count, std::size_t element_size) {
  const auto allocation = Allocation::on_host(Internals::runtime(context), kind, byte_count(count, element_size));
  std::ranges::fill(allocation->range(), std::byte{});
  return {allocation, allocation->range()};
}

Memory Memory::adopt(const Context& context, const void* data, std::size_t count, std::size_t element_size,
                     std::shared_ptr<void> owner) {
  if (data == nullptr && count != 0) throw Error("cannot view " + to_string(count) + " elements at a null pointer");
  const Range range(static_cast<std::byte*>(const_cast<void*>(data)), byte_count(count, element_size));
  return {Allocation::foreign(Internals::runtime(context), range, std::move(owner)), range};
}

Context Memory::context() const {
  if (!owner_) throw Error("a buffer that was default-constructed or moved from has no context");
  return Internals::context(owner_->runtime());
}

Memory Memory::part(std::size_t offset, std::size_t count, std::size_t element_size) const {
  const std::size_t length = size() / element_size;
  if (offset > length || count > length - offset) {
    throw LaunchError("cannot view " + to_string(count) + " elements at offset " + to_string(offset) +
                      " of a buffer of " + to_string(length));
  }
  return {owner_, bytes_.subspan(offset * element_size, count * element_size)};
}

void Memory::zero(const Stream& stream) const {
  if (bytes_.empty()) return;
  const auto held = shared_runtime(*this, stream).lock();
  submit(Internals::timeline(stream), std::array{use_of(*this, /*writes=*/true)}, Zero{bytes_});
}

void Memory::copy_from(const Stream& stream, const Memory& source) const {
  const Copy copy = checked_copy(*this, source);
  if (bytes_.empty()) return;
  const bool is_incoming = runtime_of(*this) == Internals::runtime(stream);
  Runtime& near = shared_runtime(is_incoming ? *this : source, stream);
  Runtime& far = *runtime_of(is_incoming ? source : *this);
  const std::array uses{use_of(*this, /*writes=*/true), use_of(source, /*writes=*/false)};
  if (&near == &far) {
    const auto held = near.lock();
    submit(Internals::timeline(stream), uses, copy);
  } else if (near.is_gpu() == far.is_gpu()) {
    copy_between_devices(stream, uses[is_incoming ? 0 : 1], far, uses[is_incoming ? 1 : 0], copy);
  } else {
    copy_through_host(stream, *this, source);
  }
}

void Memory::upload(const Stream& stream, std::span<const std::byte> source) const {
  check_sizes(size(), source.size());
  if (bytes_.empty()) return;
  shared_runtime(*this, stream).staging().upload(Internals::timeline(stream), owner_->history(), bytes_, source.data());
}

void Memory::download(const Stream& stream, std::span<std::byte> destination) const {
  check_sizes(destination.size(), size());
  if (bytes_.empty()) return stream.sync();
  Runtime& runtime = shared_runtime(*this, stream);
  runtime.staging().download(Internals::timeline(stream), owner_->history(), bytes_, destination.data());
  runtime.collect();
}

DeviceOperation Memory::zero_async() const {
  return bytes_.empty() ? DeviceOperation() : to_operation(Zero{bytes_}, {{*this, true}});
}

DeviceOperation Memory::copy_from_async(const Memory& source) const {
  return defer_errors([&] {
    const Copy copy = checked_copy(*this, source);
    return bytes_.empty() ? DeviceOperation() : to_operation(copy, {{*this, true}, {source, false}});
  });
}

Memory Memory::stage(std::size_t size, std::span<const std::byte> contents) const {
  if (size == 0) return {};
  Memory staged = allocate(context(), MemoryKind::Pinned, size, 1);
  std::ranges::copy(contents, staged.data());
  return staged;
}

void Memory::wait_for_host(const void* first, std::size_t size, bool writes) const {
  if (size == 0 || owner_->history().is_empty()) return;
  Runtime& runtime = *owner_->runtime();
  auto held = runtime.lock();
  const auto work = owner_->history().conflicts(Access::to({static_cast<const std::byte*>(first), size}, writes));
  held.unlock();
  runtime.wait(work);
  held.lock();
  owner_->history().forget_known_reached();
}

void throw_out_of_range(std::size_t index, std::size_t length) {
  throw Error("index " + to_string(index) + " is out of bounds for a buffer of " + to_string(length));
}

void check_extents(std::span<const std::size_t> extents, std::size_t length) {
  std::size_t product = 1;
  bool overflows = false;
  for (const std::size_t extent : extents) overflows |= __builtin_mul_overflow(product, extent, &product);
  if (product == length && !overflows) return;
  std::string shape;
  for (const std::size_t extent : extents) shape += (shape.empty() ? "" : " x ") + to_string(extent);
  throw LaunchError("cannot view " + to_string(length) + " elements as " + shape);
}

}  // namespace oxide::detail

namespace oxide {

void run_foreign(const Stream& stream, std::initializer_list<BufferUse> uses, const std::function<void()>& enqueue) {
  std::vector<detail::Use> checked;
  for (const auto& [memory, writes] : uses) {
    if (memory.size() == 0) continue;
    detail::shared_runtime(memory, stream);
    checked.push_back(detail::use_of(memory, writes));
  }
  detail::Runtime& runtime = *detail::Internals::runtime(stream);
  // What `enqueue` queued before it threw is in flight all the same.
  std::exception_ptr error;
  const auto held = runtime.lock();
  submit(detail::Internals::timeline(stream), checked, /*expects_wait=*/false, [&](detail::Queue& queue) {
    if (!runtime.is_gpu()) queue.sync();
    try {
      enqueue();
    } catch (...) {
      error = std::current_exception();
    }
  });
  if (error) std::rethrow_exception(error);
}

}  // namespace oxide
