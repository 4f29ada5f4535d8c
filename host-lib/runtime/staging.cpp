#include "runtime/staging.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <future>
#include <oxide/host/error.hpp>
#include <thread>
#include <vector>

#include "runtime/runtime.hpp"

namespace oxide::detail {
namespace {

/// One thread copies at a fraction of the bus's speed.
constexpr std::size_t kMostCopyingThreads = 8;

}  // namespace

template <class Move>
void Staging::for_each_piece(std::size_t bytes, const Move& move) {
  Shelf& shelf = shelves_[bytes <= shelves_[0].block_bytes ? 0 : 1];
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t offset = 0; (offset = next.fetch_add(shelf.block_bytes)) < bytes;) {
      Block block = take(shelf);
      move(offset, std::min(shelf.block_bytes, bytes - offset), block);
      const auto held = runtime_.lock();
      shelf.blocks.push_back(std::move(block));
    }
  };

  static const std::size_t cores = std::thread::hardware_concurrency();
  const std::size_t threads = std::min({kMostCopyingThreads, cores, bytes / shelf.block_bytes});
  std::vector<std::future<void>> helpers;
  for (std::size_t i = 1; i < threads; ++i) helpers.push_back(std::async(std::launch::async, work));
  work();
  for (auto& helper : helpers) helper.get();
}

void Staging::upload(const std::shared_ptr<Timeline>& timeline, History& history, Range destination,
                     const std::byte* source) {
  for_each_piece(destination.size(), [&](std::size_t offset, std::size_t bytes, Block& block) {
    std::memcpy(block.memory.get(), source + offset, bytes);
    const Range piece = destination.subspan(offset, bytes);
    block.work = copy(timeline, {&history, Access::to(piece, /*writes=*/true)}, {piece, block.memory.get()});
  });
}

void Staging::download(const std::shared_ptr<Timeline>& timeline, History& history, Range source,
                       std::byte* destination) {
  for_each_piece(source.size(), [&](std::size_t offset, std::size_t bytes, Block& block) {
    const Range piece = source.subspan(offset, bytes);
    const Ticket work =
        copy(timeline, {&history, Access::to(piece, /*writes=*/false)}, {{block.memory.get(), bytes}, piece.data()});
    runtime_.wait({&work, 1});
    std::memcpy(destination + offset, block.memory.get(), bytes);
  });
}

void Staging::retire_all() {
  const auto held = runtime_.lock();
  for (Shelf& shelf : shelves_) {
    for (Block& block : std::exchange(shelf.blocks, {})) {
      if (block.work.timeline) runtime_.retire({block.work}, std::move(block.memory));
    }
  }
}

Staging::Block Staging::take(Shelf& shelf) {
  auto held = runtime_.lock();
  auto chosen = std::ranges::find_if(shelf.blocks, [](const Block& block) {
    return !block.work.timeline || block.work.timeline->reached(block.work.position);
  });
  if (chosen == shelf.blocks.end() && shelf.blocks.size() < shelf.most_blocks) {
    held.unlock();
    auto memory = runtime_.backend().allocate_host(MemoryKind::Pinned, shelf.block_bytes);
    if (!memory) throw DeviceError("out of memory: cannot allocate pinned memory for a transfer");
    return {std::move(memory)};
  }
  if (chosen == shelf.blocks.end()) chosen = shelf.blocks.begin();
  const Block block = std::move(*chosen);
  shelf.blocks.erase(chosen);
  held.unlock();
  if (block.work.timeline) runtime_.wait({&block.work, 1});
  return {block.memory};
}

Ticket Staging::copy(const std::shared_ptr<Timeline>& timeline, const Use& use, const Copy& command) {
  const auto held = runtime_.lock();
  return {timeline, submit(timeline, {&use, 1}, command)};
}

}  // namespace oxide::detail
