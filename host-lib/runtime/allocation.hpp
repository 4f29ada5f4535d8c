// One block of memory, which outlives the work that uses it.
#pragma once

#include <memory>

#include "runtime/hazards.hpp"

namespace oxide::detail {

class Allocation : public std::enable_shared_from_this<Allocation> {
 public:
  static std::shared_ptr<Allocation> on_device(const std::shared_ptr<Runtime>& runtime,
                                               const std::shared_ptr<Timeline>& timeline, std::size_t bytes);
  static std::shared_ptr<Allocation> on_host(const std::shared_ptr<Runtime>& runtime, MemoryKind kind,
                                             std::size_t bytes);
  /// If the range lies in an allocation of the runtime's own, gives that one.
  static std::shared_ptr<Allocation> foreign(const std::shared_ptr<Runtime>& runtime, Range range,
                                             std::shared_ptr<void> owner);

  /// Use the functions above, which enter it in the address book.
  Allocation(std::shared_ptr<Runtime> runtime, MemoryKind kind, Range range, std::shared_ptr<void> owner);
  /// Does not wait: the memory is released when its work is over.
  ~Allocation();
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;

  const std::shared_ptr<Runtime>& runtime() const { return runtime_; }
  MemoryKind kind() const { return kind_; }
  Range range() const { return range_; }
  History& history();

  bool holds(Range part) const {
    // Free of overflow for any pointer and length.
    const auto offset = reinterpret_cast<std::uintptr_t>(part.data()) - reinterpret_cast<std::uintptr_t>(range_.data());
    return offset <= range_.size() && part.size() <= range_.size() - offset;
  }

 private:
  static std::shared_ptr<Allocation> enter(const std::shared_ptr<Runtime>& runtime, MemoryKind kind, Range range,
                                           std::shared_ptr<void> owner);
  void release();

  std::shared_ptr<Runtime> runtime_;
  MemoryKind kind_;
  Range range_;
  /// Frees any memory but the device's.
  std::shared_ptr<void> owner_;
  History history_;
};

}  // namespace oxide::detail
