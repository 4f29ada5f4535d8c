// How Hopper's and Blackwell's tensor cores find an operand in shared memory.
#pragma once

#include <oxide/device/fence.hpp>
#include <oxide/device/tile.hpp>

namespace oxide {

/// `Rows` rows of a swizzled tile, and 16 of its columns, which run along the product's inner dimension.
template <detail::HalfFloat T, std::uint32_t Rows>
class SmemDescriptor {
  static_assert(Rows % 8 == 0, "take a multiple of 8 rows");

 public:
  static constexpr std::uint32_t kColumns = 16;

  /// `first_row` is a multiple of 8, and `first_column` of 16.
  template <std::uint32_t Width, std::uint32_t Height>
  OXIDE_INLINE SmemDescriptor(const SharedTile<Swizzled<T>, Width, Height>& tile, std::uint32_t first_column,
                              std::uint32_t first_row)
      : rows_(reinterpret_cast<const T*>(&tile) + first_row * Width), row_bytes_(Width * sizeof(T)) {
    static_assert(Rows <= Height, "take no more rows than the tile has");
    primitive::check_bounds(first_row, Height - Rows + 1);
    primitive::check_bounds(first_column, Width);
    primitive::check(first_row % 8 == 0 && first_column % kColumns == 0);
    primitive::aligned(&tile, alignof(decltype(tile)));

    // The fields count 16 bytes: the start, a leading offset that swizzled rows ignore, and the size of eight rows.
    constexpr std::uint64_t kSwizzleMode = Width == 64 ? 1 : Width == 32 ? 2 : 3;
    const std::uint32_t start = detail::shared_address(rows_) % (1U << 18) / 16 + first_column / 8;
    bits_ = start | 1U << 16 | std::uint64_t{Width} << 32 | kSwizzleMode << 62;
  }

  template <class Tile>
  OXIDE_INLINE SmemDescriptor(const LoadedTile<Tile>& tile, std::uint32_t first_column, std::uint32_t first_row)
      : SmemDescriptor(static_cast<const Tile&>(tile), first_column, first_row) {
    needs_fence_ = false;
  }

  /// Tells the prover that an asynchronous read of the rows starts, and gives the bits for its instruction.
  OXIDE_INLINE std::uint64_t begin_read(primitive::Queue queue) const {
    if (needs_fence_) fence_proxy_async_shared_cta();
    primitive::async_reads(queue, rows_, Rows * row_bytes_);
    return bits_;
  }

 private:
  const T* rows_;
  std::uint32_t row_bytes_;
  bool needs_fence_ = true;
  std::uint64_t bits_;
};

template <std::uint32_t Rows, class Tile>
OXIDE_INLINE SmemDescriptor<typename Tile::Element, Rows> make_smem_desc(const Tile& tile, std::uint32_t first_column,
                                                                         std::uint32_t first_row = 0) {
  return {tile, first_column, first_row};
}

}  // namespace oxide
