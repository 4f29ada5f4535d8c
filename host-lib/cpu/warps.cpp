#include "cpu/warps.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "cpu/grid.hpp"
#include "cpu/reports.hpp"
#include "cpu/sanitizer.hpp"

namespace oxide::cpu {
namespace {

/// The lanes of one operation.
struct Team {
  std::span<Thread> lanes;
  std::uint32_t mask;

  template <class Visitor>
  void each(Visitor visit) const {
    for (std::uint32_t rest = mask; rest; rest &= rest - 1) visit(lanes[std::countr_zero(rest)]);
  }

  template <class Predicate>
  std::uint32_t where(Predicate holds) const {
    std::uint32_t found = 0;
    each([&](const Thread& lane) { found |= std::uint32_t{holds(lane)} << lane.lane(); });
    return found;
  }
};

std::uint64_t value_of(const Thread& lane) { return lane.operands[1]; }

std::uint64_t shuffle(const Team& team, const Thread& thread) {
  const int lane = static_cast<int>(thread.lane()), operand = static_cast<int>(thread.operands[2] & 31);
  const int segment = static_cast<int>(thread.operands[3] >> 8 & 31);
  const int bound = (lane & segment) | (static_cast<int>(thread.operands[3] & 31) & ~segment);
  const Mode mode = thread.site->mode;
  const int source = mode == Mode::Up          ? lane - operand
                     : mode == Mode::Down      ? lane + operand
                     : mode == Mode::Butterfly ? lane ^ operand
                                               : (lane & segment) | (operand & ~segment);
  const bool in_range = mode == Mode::Up ? source >= bound : source <= bound;
  const bool is_missing =
      in_range && (thread.operands[0] >> source & 1) && std::cmp_greater_equal(source, team.lanes.size());
  if (is_missing && grid_of(thread).sanitizer()) throw divergence_report(thread, nullptr);
  // A GPU gives any value for a lane that takes no part.
  const Thread& giver = in_range && (team.mask >> source & 1) ? team.lanes[source] : thread;
  return std::uint64_t{in_range} << 32 | static_cast<std::uint32_t>(value_of(giver));
}

std::uint32_t vote(const Team& team, Mode mode) {
  const std::uint32_t ballot = team.where([](const Thread& lane) { return value_of(lane) != 0; });
  switch (mode) {
    case Mode::All:
      return ballot == team.mask;
    case Mode::Any:
      return ballot != 0;
    case Mode::Uniform:
      return ballot == 0 || ballot == team.mask;
    default:
      return ballot;
  }
}

std::uint32_t match(const Team& team, const Thread& thread) {
  const std::uint32_t equal = team.where([&](const Thread& lane) { return value_of(lane) == value_of(thread); });
  return thread.site->mode == Mode::Any || equal == team.mask ? equal : 0;
}

std::uint32_t combine(Mode mode, std::uint32_t a, std::uint32_t b) {
  switch (mode) {
    case Mode::Min:
      return std::min(static_cast<std::int32_t>(a), static_cast<std::int32_t>(b));
    case Mode::Max:
      return std::max(static_cast<std::int32_t>(a), static_cast<std::int32_t>(b));
    case Mode::UnsignedMin:
      return std::min(a, b);
    case Mode::UnsignedMax:
      return std::max(a, b);
    case Mode::And:
      return a & b;
    case Mode::Or:
      return a | b;
    case Mode::Xor:
      return a ^ b;
    default:
      return a + b;
  }
}

std::uint32_t reduce(const Team& team, const Thread& thread) {
  auto total = static_cast<std::uint32_t>(value_of(thread));
  team.each([&](const Thread& lane) {
    if (&lane != &thread) total = combine(thread.site->mode, total, static_cast<std::uint32_t>(value_of(lane)));
  });
  return total;
}

void give_results(const Team& team, const Thread& thread) {
  const auto give_all = [&](std::uint64_t result) { team.each([&](Thread& lane) { lane.result = result; }); };
  switch (thread.site->request) {
    case Request::Shuffle:
      return team.each([&](Thread& lane) { lane.result = shuffle(team, lane); });
    case Request::Match:
      return team.each([&](Thread& lane) { lane.result = match(team, lane); });
    case Request::Vote:
      return give_all(vote(team, thread.site->mode));
    case Request::WarpReduce:
      return give_all(reduce(team, thread));
    default:
      return give_all(team.mask);
  }
}

void complete(const Team& team, const Thread& thread) {
  Grid& grid = grid_of(thread);
  give_results(team, thread);
  if (grid.sanitizer() && thread.site->request == Request::WarpSync) {
    Clock released;
    team.each([&](Thread& lane) { grid.sanitizer()->order().release(lane, released); });
    team.each([&](Thread& lane) { lane.knowledge.clock = released; });
  }
  thread.block->warps[thread.id / kWarpSize].waiting &= ~team.mask;
  team.each([&](Thread& lane) { grid.wake(lane); });
}

void complete_if_whole(const Thread& thread) {
  if (thread.site->request == Request::ActiveMask) return;
  const Warp& warp = thread.block->warps[thread.id / kWarpSize];
  const auto mask = static_cast<std::uint32_t>(thread.operands[0]);
  const std::span<Thread> lanes = thread.block->lanes(thread.id / kWarpSize);
  const Team team{lanes, mask & (grid_of(thread).sanitizer() ? ~0U >> (kWarpSize - lanes.size()) : warp.live)};
  if ((warp.waiting & team.mask) == team.mask &&
      team.where([&](const Thread& lane) { return in_same_warp_operation(lane, thread); }) == team.mask)
    complete(team, thread);
}

/// Visits the lanes that wait, other than those that an earlier visit has woken.
template <class Visitor>
void each_waiting(Block& block, std::uint32_t warp, Visitor visit) {
  const std::uint32_t& waiting = block.warps[warp].waiting;
  Team{block.lanes(warp), waiting}.each([&](Thread& lane) {
    if (waiting >> lane.lane() & 1) visit(lane);
  });
}

}  // namespace

void join_warp_operation(Thread& thread) {
  if (thread.site->request != Request::ActiveMask && !(thread.operands[0] >> thread.lane() & 1))
    throw report(Fault::Kind::Divergence, thread, "the mask of a warp operation leaves out the calling lane");
  thread.block->warps[thread.id / kWarpSize].waiting |= 1U << thread.lane();
  complete_if_whole(thread);
  grid_of(thread).wait(thread);
}

bool in_same_warp_operation(const Thread& a, const Thread& b) {
  return a.site->request == b.site->request && a.site->mode == b.site->mode && a.operands[0] == b.operands[0];
}

void excuse_from_warp(Thread& thread) { each_waiting(*thread.block, thread.id / kWarpSize, complete_if_whole); }

void resolve_active_masks(Block& block) {
  for (std::uint32_t warp = 0; warp < block.warps.size(); ++warp)
    each_waiting(block, warp, [&](const Thread& thread) {
      if (thread.site->request != Request::ActiveMask) return;
      const Team waiting{block.lanes(warp), block.warps[warp].waiting};
      complete({waiting.lanes, waiting.where([&](const Thread& lane) { return lane.site == thread.site; })}, thread);
    });
}

}  // namespace oxide::cpu
