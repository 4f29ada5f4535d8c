// A ring of tiles that one thread fills through the copy engine while warps read them.
//
// The prover does not follow barriers that are taken in turn, so the ring is safe by construction. Roles go by thread
// index, and are checked. A fill writes a whole stage, so its byte count is exact. Each guard is consumed once, so each
// barrier gets one arrival a round from each party. Misuse beyond that, such as taking more stages than were filled,
// only waits.
#pragma once

#include <oxide/device/tma.hpp>
#include <oxide/device/warp.hpp>

namespace oxide {
inline namespace pipeline {

/// A stage of several `SharedTile`s.
template <class... Tiles>
struct TileSet;

}  // namespace pipeline

namespace detail {

template <class Tile>
struct StageLayout : StageLayout<TileSet<Tile>> {};

template <class... Tiles>
struct StageLayout<TileSet<Tiles...>> {
  static_assert((kIsSharedTile<Tiles> && ...), "make a stage of SharedTiles");

  template <std::size_t Index>
  using Tile = __type_pack_element<Index, Tiles...>;
  static constexpr std::size_t kTiles = sizeof...(Tiles);
  static constexpr std::uint32_t kLoadedBytes = (Tiles::bytes() + ...);
  /// The largest of the tiles' alignments, which are powers of two.
  static constexpr std::uint32_t kAlignment = 1U << (31 - __builtin_clz((alignof(Tiles) | ...)));

  static consteval std::uint32_t offset(std::size_t tile) {
    constexpr std::uint32_t kSizes[] = {(sizeof(Tiles) + kAlignment - 1) / kAlignment * kAlignment...};
    std::uint32_t bytes = 0;
    for (std::size_t i = 0; i < tile; ++i) bytes += kSizes[i];
    return bytes;
  }
};

/// Into how many boxes of `Source` a tile divides along its outermost dimension, or 0 if it does not.
template <class Tile, class Source>
consteval std::uint32_t boxes_in_tile() {
  using Shape = typename Tile::Shape;
  if (!__is_same(typename Shape::Element, typename Source::Element) || Shape::kRank != Source::kRank ||
      Shape::kSwizzleBytes != Source::kSwizzleBytes || Shape::kBytes % Source::kBytes != 0) {
    return 0;
  }
  for (std::uint32_t i = 0; i + 1 < Shape::kRank; ++i) {
    if (Shape::kBox[i] != Source::kBox[i]) return 0;
  }
  return Shape::kBytes / Source::kBytes;
}

}  // namespace detail

inline namespace pipeline {

inline constexpr std::uint32_t kAllWarps = 0;

/// `Tile` is a `SharedTile` or a `TileSet`. The block's last thread fills every stage, and its first `ConsumerWarps`
/// warps read it. With `ClusterBlocks` above 1, the blocks of a cluster share their loads.
template <class Tile, std::uint32_t Stages, std::uint32_t ConsumerWarps = kAllWarps, std::uint32_t ClusterBlocks = 1>
class [[oxide::target("sm_90")]] [[oxide::must_consume]] Pipeline {
  static_assert(Stages >= 1, "give a pipeline at least one stage");
  static_assert(ClusterBlocks >= 1 && ClusterBlocks <= 16, "share loads among 1 to 16 blocks");
  using Layout = detail::StageLayout<Tile>;
  static constexpr std::uint32_t kStageBytes = Layout::offset(Layout::kTiles);

  /// A place in the ring, and the parity of the number of times that it has gone round.
  struct Cursor {
    std::uint32_t stage = 0;
    std::uint32_t parity = 0;

    OXIDE_INLINE void advance() {
      if (++stage != Stages) return;
      stage = 0;
      parity ^= 1;
    }
  };

 public:
  /// Declare it `static`, or take it from a `DynamicSharedArray`.
  class OXIDE_MARK("shared") Storage {
    friend Pipeline;
    alignas(Layout::kAlignment) unsigned char stages_[Stages][kStageBytes];
    Barrier full_[Stages];
    Barrier empty_[Stages];
  };

  /// A stage that no consumer reads any more.
  class [[oxide::must_consume]] EmptyStage {
   public:
    EmptyStage(const EmptyStage&) = delete;

    /// Starts loading one `tma_box` into each tile. Where a descriptor's box is 1 / `ClusterBlocks` of its tile, every
    /// block names the same whole tile, and loads its own part of it for all of them.
    template <class... Sources>
    [[oxide::consumes]] OXIDE_INLINE void fill(detail::TensorBox<Sources>... boxes) const {
      static_assert(sizeof...(Sources) == Layout::kTiles, "give one tma_box for each tile of the stage");
      // A block that needed nothing from the others could run a round ahead of their barriers.
      static_assert(ClusterBlocks == 1 || (Sources::kBytes + ...) < Layout::kLoadedBytes,
                    "share at least one tile: divide its descriptor's outermost extent by the blocks in the cluster");
      --owner_.guards_;
      [[oxide::unsafe("every consumer has released this stage")]] {
        primitive::mbarrier_arrive_expect_tx(&owner_.storage_.full_[stage_], Layout::kLoadedBytes);
        load<0>(boxes...);
      }
    }

   private:
    friend Pipeline;
    OXIDE_INLINE EmptyStage(Pipeline& owner, std::uint32_t stage) : owner_(owner), stage_(stage) { ++owner.guards_; }

    template <std::size_t Index, class Source, class... Rest>
    OXIDE_INLINE void load(detail::TensorBox<Source> box, Rest... rest) const {
      using Destination = typename Layout::template Tile<Index>;
      constexpr std::uint32_t kParts = detail::boxes_in_tile<Destination, Source>();
      static_assert(kParts == 1 || (kParts == ClusterBlocks && Source::kBytes % alignof(Destination) == 0),
                    "give the descriptor the tile's arguments, or an aligned share of its outermost extent");
      const std::uint32_t part = kParts == 1 ? 0 : cluster::block_rank();
      box.start[Source::kRank - 1] += part * Source::kBox[Source::kRank - 1];
      box.load(owner_.storage_.stages_[stage_] + Layout::offset(Index) + part * Source::kBytes,
               &owner_.storage_.full_[stage_], kParts == 1 ? 0 : (1U << kParts) - 1);
      if constexpr (sizeof...(Rest) != 0) load<Index + 1>(rest...);
    }

    Pipeline& owner_;
    std::uint32_t stage_;
  };

  /// A stage whose tiles have arrived.
  class [[oxide::must_consume]] FullStage {
   public:
    FullStage(const FullStage&) = delete;

    template <std::size_t Index = 0>
    OXIDE_INLINE const auto& tile() const {
      return *reinterpret_cast<const LoadedTile<typename Layout::template Tile<Index>>*>(tiles_ +
                                                                                         Layout::offset(Index));
    }

    /// The whole warp calls it, once its asynchronous reads of the tiles are over.
    [[oxide::consumes]] OXIDE_INLINE void release() const {
      --owner_.guards_;
      primitive::released(tiles_);
      // The copy engine overwrites the stage next, and is not otherwise ordered after this lane's reads.
      fence_proxy_async_shared_cta();
      warp::sync();
      const std::uint32_t lane = warp::lane_id();
      [[oxide::unsafe("one arrival from this warp in each block")]] {
        Barrier* const empty = &owner_.storage_.empty_[stage_];
        if constexpr (ClusterBlocks == 1) {
          if (lane == 0) primitive::mbarrier_arrive(empty);
        } else {
          if (lane < ClusterBlocks) primitive::mbarrier_arrive_remote(empty, lane);
        }
      }
    }

   private:
    friend Pipeline;
    OXIDE_INLINE FullStage(Pipeline& owner, std::uint32_t stage)
        : owner_(owner),
          stage_(stage),
          tiles_(static_cast<const unsigned char*>(primitive::guarded(owner.storage_.stages_ + stage, kStageBytes))) {
      ++owner.guards_;
    }

    Pipeline& owner_;
    std::uint32_t stage_;
    const unsigned char* tiles_;
  };

  Pipeline(const Pipeline&) = delete;

  /// The whole block calls it, or the whole cluster if loads are shared.
  OXIDE_INLINE static Pipeline init([[oxide::claims]] Storage& storage) {
    primitive::reserves(&storage, sizeof(Storage));
    primitive::aligned(&storage, alignof(Storage));
    primitive::check(consumer_warps() != 0 && consumer_warps() <= whole_warps());
    if constexpr (ClusterBlocks > 1) primitive::check(cluster::cluster_size() == ClusterBlocks);
    if (is_producer()) {
      [[oxide::unsafe("the storage is reserved")]] for (std::uint32_t stage = 0; stage < Stages; ++stage) {
        primitive::mbarrier_init(&storage.full_[stage], 1);
        primitive::mbarrier_init(&storage.empty_[stage], consumer_warps() * ClusterBlocks);
      }
    }
    sync_all();
    return Pipeline(storage);
  }

  OXIDE_INLINE static bool is_producer() { return primitive::flat_thread_index() == primitive::flat_block_size() - 1; }
  OXIDE_INLINE static bool is_consumer() { return warp::warp_id() < consumer_warps(); }

  /// Waits until the next stage is free. Only the producer calls it.
  OXIDE_INLINE EmptyStage produce() {
    primitive::check(is_producer());
    const Cursor next = produced_;
    produced_.advance();
    // A new barrier counts as having just ended an odd phase, so the first round does not wait.
    wait(storage_.empty_, next.stage, next.parity ^ 1);
    return EmptyStage(*this, next.stage);
  }

  /// Waits until the next stage is full. A whole consumer warp calls it.
  OXIDE_INLINE FullStage consume() {
    primitive::check(is_consumer());
    primitive::converged(warp::kSize);
    const Cursor next = consumed_;
    consumed_.advance();
    wait(storage_.full_, next.stage, next.parity);
    return FullStage(*this, next.stage);
  }

  /// Waits for the loads that are still in flight. All who called `init` call it, and it is a barrier among them.
  [[oxide::consumes]] OXIDE_INLINE void close() {
    primitive::check(guards_ == 0);
    if (is_producer()) {
      for (std::uint32_t stage = 0; stage < Stages; ++stage) {
        wait(storage_.full_, stage, produced_.parity ^ (stage < produced_.stage ? 0 : 1));
      }
    }
    sync_all();
    if (is_producer()) {
      [[oxide::unsafe("the storage is reserved")]] for (std::uint32_t stage = 0; stage < Stages; ++stage) {
        primitive::mbarrier_inval(&storage_.full_[stage]);
        primitive::mbarrier_inval(&storage_.empty_[stage]);
      }
    }
  }

 private:
  OXIDE_INLINE explicit Pipeline(Storage& storage) : storage_(storage) {}

  OXIDE_INLINE static std::uint32_t whole_warps() { return primitive::flat_block_size() / warp::kSize; }
  OXIDE_INLINE static std::uint32_t consumer_warps() {
    return ConsumerWarps == kAllWarps ? whole_warps() : ConsumerWarps;
  }

  OXIDE_INLINE static void wait(Barrier (&barriers)[Stages], std::uint32_t stage, std::uint32_t parity) {
    [[oxide::unsafe("the storage is reserved")]] { primitive::mbarrier_wait_parity(&barriers[stage], parity); }
  }

  OXIDE_INLINE static void sync_all() {
    if constexpr (ClusterBlocks == 1) {
      thread::sync_threads();
    } else {
      cluster::cluster_sync();
    }
  }

  Storage& storage_;
  Cursor produced_;
  Cursor consumed_;
  /// How many guards this thread holds.
  std::uint32_t guards_ = 0;
};

}  // namespace pipeline
}  // namespace oxide
