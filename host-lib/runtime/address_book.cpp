#include "runtime/address_book.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/allocation.hpp"

namespace oxide::detail {

void AddressBook::add(Allocation& allocation) {
  if (allocation.kind() == MemoryKind::Foreign) {
    foreign_.push_back(&allocation);
  } else {
    owned_.emplace(allocation.range().data(), &allocation);
  }
}

void AddressBook::remove(const DescriptorBytes& descriptor) {
  ++removals_;
  descriptors_.erase(&descriptor);
}

void AddressBook::remove(const Allocation& allocation) {
  ++removals_;
  if (allocation.kind() == MemoryKind::Foreign) {
    std::erase(foreign_, &allocation);
  } else {
    owned_.erase(allocation.range().data());
  }
}

History* AddressBook::history(Range range) {
  if (Allocation* owned = find_owned(range)) return &owned->history();
  const bool is_foreign = std::ranges::any_of(foreign_, [&](const Allocation* each) { return each->holds(range); });
  return is_foreign ? &foreign_history_ : nullptr;
}

std::shared_ptr<Allocation> AddressBook::share(Range range) const {
  if (auto owned = share_owned(range)) return owned;
  for (Allocation* foreign : foreign_) {
    if (!foreign->holds(range)) continue;
    if (auto shared = foreign->weak_from_this().lock()) return shared;
  }
  return nullptr;
}

std::shared_ptr<Allocation> AddressBook::share_owned(Range range) const {
  Allocation* owned = find_owned(range);
  return owned == nullptr ? nullptr : owned->weak_from_this().lock();
}

Range AddressBook::tensor(const std::byte* descriptor) const {
  for (const auto& [bytes, tensor] : descriptors_) {
    if (std::memcmp(bytes->data(), descriptor, bytes->size()) == 0) return tensor;
  }
  return {};
}

Allocation* AddressBook::find_owned(Range range) const {
  const auto after = owned_.upper_bound(range.data());
  if (after == owned_.begin()) return nullptr;
  Allocation* candidate = std::prev(after)->second;
  return candidate->holds(range) ? candidate : nullptr;
}

}  // namespace oxide::detail
