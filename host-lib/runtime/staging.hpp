// Moves ordinary host memory through pinned blocks, which is faster than the driver's own path and leaves the device
// no pointer to memory that the caller may free.
#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <memory>
#include <span>

#include "runtime/hazards.hpp"

namespace oxide::detail {

/// Call it without the runtime's lock.
class Staging {
 public:
  explicit Staging(Runtime& runtime) : runtime_(runtime) {}

  /// Returns once `source` has been read.
  void upload(const std::shared_ptr<Timeline>& timeline, History& history, Range destination, const std::byte* source);
  /// Returns once `destination` has been written.
  void download(const std::shared_ptr<Timeline>& timeline, History& history, Range source, std::byte* destination);

  void retire_all();

 private:
  struct Block {
    std::shared_ptr<std::byte> memory;
    /// The last copy through it, if any.
    Ticket work;
  };

  /// The idle blocks of one size, oldest first.
  struct Shelf {
    std::size_t block_bytes;
    /// With so many waiting for their copies, a caller waits too.
    std::size_t most_blocks;
    std::deque<Block> blocks;
  };

  /// Calls `move(offset, bytes, block)` for each piece, on several threads if there are many.
  template <class Move>
  void for_each_piece(std::size_t bytes, const Move& move);
  Block take(Shelf& shelf);
  Ticket copy(const std::shared_ptr<Timeline>& timeline, const Use& use, const Copy& command);

  Runtime& runtime_;
  std::array<Shelf, 2> shelves_{Shelf{std::size_t{64} << 10, 64}, Shelf{std::size_t{4} << 20, 16}};
};

}  // namespace oxide::detail
