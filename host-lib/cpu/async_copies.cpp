#include "cpu/async_copies.hpp"

#include <bit>
#include <cstring>

#include "cpu/grid.hpp"
#include "cpu/mbarriers.hpp"
#include "cpu/reports.hpp"
#include "cpu/sanitizer.hpp"

namespace oxide::cpu {
namespace {

constexpr std::size_t kTileAlignment = 128;

void check(Thread& thread, Agent agent, const std::byte* address, std::size_t bytes, Use use) {
  if (Sanitizer* sanitizer = grid_of(thread).sanitizer()) sanitizer->check(thread, agent, {address, bytes}, use);
}

void require_aligned(const Thread& thread, const std::byte* address, std::size_t alignment) {
  if (reinterpret_cast<std::uintptr_t>(address) % alignment != 0)
    throw report(Fault::Kind::Misaligned, thread,
                 "an asynchronous copy needs an address aligned to " + std::to_string(alignment) + " bytes");
}

/// Exchanges the 16-byte chunks of a row by the low bits of the number of its 128-byte line in shared memory.
std::byte* swizzled(std::byte* address, std::uint32_t swizzle_bytes) {
  if (swizzle_bytes == 0) return address;
  const auto bits = reinterpret_cast<std::uintptr_t>(address);
  return reinterpret_cast<std::byte*>(bits ^ (bits >> 3 & (swizzle_bytes - 16)));
}

/// A box of a tensor, and its dense tile in shared memory.
class Transfer {
 public:
  /// The request's first operands are the tile, its size and the descriptor.
  Transfer(const Thread& thread, std::size_t first_coordinate) : origin_(thread.operands + first_coordinate) {
    std::memcpy(&map_, pointer_operand(thread, 2), sizeof map_);
    for (std::uint32_t axis = 0; axis < map_.rank; ++axis) elements_ *= map_.box[axis];
    if (bytes() != thread.operands[1])
      throw report(Fault::Kind::Misuse, thread,
                   "the descriptor's box has " + std::to_string(bytes()) + " bytes, but the tile has " +
                       std::to_string(thread.operands[1]));
    require_aligned(thread, pointer_operand(thread, 0), kTileAlignment);
  }

  std::size_t element_bytes() const { return map_.strides[0]; }
  std::size_t bytes() const { return elements_ * element_bytes(); }

  /// Visits each element's place in the tile, and its place in the tensor or null if it lies outside.
  template <class Visitor>
  void each(std::byte* tile, Visitor visit) const {
    for (std::size_t element = 0; element < elements_; ++element)
      visit(swizzled(tile + element * element_bytes(), map_.swizzle_bytes), in_tensor(element));
  }

 private:
  std::byte* in_tensor(std::size_t element) const {
    std::byte* address = map_.data;
    for (std::uint32_t axis = 0; axis < map_.rank; ++axis) {
      const std::uint64_t index = std::int64_t{static_cast<std::int32_t>(origin_[axis])} + element % map_.box[axis];
      if (index >= map_.extents[axis]) return nullptr;
      address += index * map_.strides[axis];
      element /= map_.box[axis];
    }
    return address;
  }

  TensorMap map_;
  const std::uint64_t* origin_;
  std::size_t elements_ = 1;
};

void load_into(Thread& thread, const Transfer& transfer, std::uint32_t rank) {
  std::byte* tile = map_shared_rank(thread, pointer_operand(thread, 0), rank);
  const std::byte* barrier = map_shared_rank(thread, pointer_operand(thread, 3), rank);
  const Agent agent = agent_of(thread.block->cluster->blocks[rank], barrier);
  const std::size_t size = transfer.element_bytes();
  check(thread, agent, tile, transfer.bytes(), Use::Write);
  transfer.each(tile, [&](std::byte* to, const std::byte* from) {
    if (from) {
      check(thread, agent, from, size, Use::Read);
      std::memcpy(to, from, size);
    } else {
      std::memset(to, 0, size);
    }
  });
  complete_transfer(thread, barrier, transfer.bytes());
}

}  // namespace

void copy_async(Thread& thread) {
  std::byte* to = pointer_operand(thread, 0);
  const std::byte* from = pointer_operand(thread, 1);
  const std::size_t bytes = thread.operands[2], source_bytes = thread.operands[3];
  if (source_bytes > bytes) throw report(Fault::Kind::Misuse, thread, "cp.async reads more bytes than it writes");
  require_aligned(thread, to, bytes);
  check(thread, agent_of(thread, kCopyQueue), to, bytes, Use::Write);
  if (source_bytes != 0) {
    require_aligned(thread, from, bytes);
    check(thread, agent_of(thread, kCopyQueue), from, source_bytes, Use::Read);
    std::memcpy(to, from, source_bytes);
  }
  std::memset(to + source_bytes, 0, bytes - source_bytes);
}

void tma_load(Thread& thread) {
  const Transfer transfer(thread, 5);
  const std::uint64_t multicast = thread.operands[4];
  for (std::uint64_t ranks = multicast ? multicast : 1U << thread.cluster_rank; ranks; ranks &= ranks - 1)
    load_into(thread, transfer, std::countr_zero(ranks));
}

void tma_store(Thread& thread) {
  const Transfer transfer(thread, 3);
  const Agent agent = agent_of(thread, kBulkQueue);
  const std::size_t size = transfer.element_bytes();
  transfer.each(pointer_operand(thread, 0), [&](const std::byte* from, std::byte* to) {
    if (!to) return;
    check(thread, agent, from, size, Use::Read);
    check(thread, agent, to, size, Use::Write);
    std::memcpy(to, from, size);
  });
}

}  // namespace oxide::cpu
