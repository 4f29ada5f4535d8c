// Finds the buffer behind an address, so that a launch can be checked from its argument bytes alone.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "runtime/hazards.hpp"

namespace oxide::detail {

/// The live memory of one context. The runtime's lock guards it.
class AddressBook {
 public:
  void add(Allocation& allocation);
  void remove(const Allocation& allocation);

  /// The history of the memory, or null unless one allocation holds all of it.
  History* history(Range range);
  /// Null likewise.
  std::shared_ptr<Allocation> share(Range range) const;
  std::shared_ptr<Allocation> share_owned(Range range) const;

  /// Views of foreign memory may overlap each other, and come and go, so they have one history.
  History& foreign_history() { return foreign_history_; }

  void add(const DescriptorBytes& descriptor, Range tensor) { descriptors_.emplace(&descriptor, tensor); }
  void remove(const DescriptorBytes& descriptor);
  /// Empty unless the bytes are those of a live descriptor.
  Range tensor(const std::byte* descriptor) const;

  /// Answers stay true for as long as this stays the same.
  std::uint64_t removals() const { return removals_; }

 private:
  Allocation* find_owned(Range range) const;

  std::map<const std::byte*, Allocation*> owned_;
  std::vector<Allocation*> foreign_;
  History foreign_history_;
  std::map<const DescriptorBytes*, Range> descriptors_;
  std::uint64_t removals_ = 0;
};

}  // namespace oxide::detail
