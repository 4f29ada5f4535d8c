// What the simulator does about barriers and warp operations.
#include <bit>

#include "prover/model/lanes.hpp"
#include "prover/witness/simulator.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;
using ir::is_warp_operation;
using ir::Op;
using ir::Variant;

}  // namespace

unsigned Simulator::rank_of(const manifest::Extents& block) const {
  const manifest::Extents& size = trial_.cluster;
  return (block[2] % size[2] * size[1] + block[1] % size[1]) * size[0] + block[0] % size[0];
}

std::vector<Simulator::Thread*> Simulator::peers(const Thread& thread, bool& is_complete) {
  const Op op = thread.step->operation.op;
  std::vector<Thread*> found;
  if (op == Op::GridSync || op == Op::ClusterSync) {
    for (Thread& other : threads_) {
      if (op == Op::GridSync || other.clock.cluster == thread.clock.cluster) found.push_back(&other);
    }
    const manifest::Extents& blocks = op == Op::GridSync ? trial_.grid : trial_.cluster;
    is_complete = found.size() == std::uint64_t{blocks[0]} * blocks[1] * blocks[2] * block_threads_;
    return found;
  }
  const bool is_masked = is_warp_operation(op);
  const Cell given = is_masked || op == Op::Converged ? operand(thread, 0) : Cell{0, true};
  is_complete = given.is_known;
  const unsigned group = is_masked ? kWarpSize : given.bits != 0 ? given.bits : block_threads_;
  const unsigned first = thread.clock.thread / group * group;
  for (unsigned flat = first; is_complete && flat < std::min(first + group, block_threads_); ++flat) {
    if (!is_masked || (given.bits >> (flat - first) & 1) != 0)
      found.push_back(&threads_[thread.clock.block * block_threads_ + flat]);
  }
  return found;
}

bool Simulator::release(Thread& thread) {
  const Step* step = thread.step;
  const Op op = step->operation.op;
  bool is_complete = false;
  const std::vector<Thread*> group = peers(thread, is_complete);
  if (is_complete && !is_contained(group, &thread)) {
    if (doubt_.kind == FindingKind::DivergentWarp)
      found({Witness::Kind::OutsideOwnMask, moment(thread), {}, static_cast<std::int64_t>(operand(thread, 0).bits)});
    thread.state = State::Stopped;
    return false;
  }
  const auto is_here = [&](const Thread* other) {
    return other->state == State::Waiting && other->step == step &&
           (!is_warp_operation(op) || operand(*other, 0).bits == operand(thread, 0).bits);
  };
  if (!is_complete || !all_of(group, is_here)) return false;

  // Counting every wait on an mbarrier as a block barrier orders too much, which can only lose a witness.
  const bool is_mbarrier = op == Op::MbarrierWait || op == Op::MbarrierWaitParity;
  if (is_warp_operation(op) || op == Op::BlockVote) exchange(group);
  for (Thread* member : group) {
    if (is_mbarrier)
      finish(*member, [&](const Unfinished& access) {
        return access.queue == Access::kUntilBarrier && access.progress == operand(*member, 0).bits;
      });
    Clock& clock = member->clock;
    clock.grid_barriers += op == Op::GridSync ? 1 : 0;
    clock.cluster_barriers += op == Op::GridSync || op == Op::ClusterSync ? 1 : 0;
    clock.block_barriers += !is_warp_operation(op) && op != Op::Converged ? 1 : 0;
  }
  for (Thread* member : group) {
    member->state = State::Running;
    ++member->step;
  }
  return true;
}

void Simulator::exchange(const std::vector<Thread*>& lanes) {
  const Step& step = *lanes.front()->step;
  const Variant variant = step.operation.variant;
  const auto lane_of = [](const Thread* thread) { return thread->clock.thread % kWarpSize; };
  if (step.operation.op == Op::WarpSync) {
    std::array<std::uint16_t, kWarpSize> latest{};
    for (const Thread* thread : lanes)
      std::ranges::transform(latest, thread->clock.lanes, latest.begin(), std::ranges::max);
    for (Thread* thread : lanes) {
      thread->clock.lanes = latest;
      is_invalid_ |= ++thread->clock.lanes[lane_of(thread)] == 0;
    }
    return;
  }
  std::array<Cell, kWarpSize> values{};
  Cell ballot{0, true};
  unsigned count = 0;
  for (const Thread* thread : lanes) {
    const Cell value = values[lane_of(thread)] = operand(*thread, 1);
    ballot = {ballot.bits | (value.bits & 1) << lane_of(thread), ballot.is_known && value.is_known};
    count += value.bits & 1;
  }
  for (const Thread* thread : lanes) {
    Cell result;
    if (step.operation.op == Op::Shuffle && operand(*thread, 2).is_known && operand(*thread, 3).is_known &&
        !step.instruction->getType()->isStructTy()) {
      result = values[source_lane(variant, lane_of(thread), operand(*thread, 2).bits, operand(*thread, 3).bits)];
    } else if (step.operation.op == Op::Vote || step.operation.op == Op::BlockVote) {
      const bool all = count == lanes.size();
      result = {variant == Variant::Ballot  ? ballot.bits
                : variant == Variant::Count ? count
                : variant == Variant::All   ? all
                : variant == Variant::Any   ? count != 0
                                            : all || count == 0,
                ballot.is_known};
    }
    cell(*thread, step.result) = result;
  }
}

void Simulator::find_absent() {
  if (last_remote_) {
    const auto& [access, owner] = *last_remote_;
    const auto has_left_early = [&](const Thread& thread) {
      return thread.state == State::Exited && thread.clock.cluster_barriers == access.clock.cluster_barriers;
    };
    if (all_of(ArrayRef(threads_).slice(size_t{owner} * block_threads_, block_threads_), has_left_early)) {
      found({Witness::Kind::AfterOwnerEnds, access.moment, {.block = trial_.blocks[owner]}, access.offset});
    }
  }
  if (doubt_.kind != FindingKind::DivergentBarrier && doubt_.kind != FindingKind::DivergentWarp) return;
  const auto is_of_kind = [&](const Step& step) {
    const Op op = step.operation.op;
    return op == Op::Converged
               ? step.instruction == doubt_.at
               : op < Op::Converged && is_warp_operation(op) == (doubt_.kind == FindingKind::DivergentWarp);
  };
  // Threads that are held up only because others stopped show nothing.
  if (any_of(threads_, [](const Thread& thread) { return thread.state == State::Stopped; })) return;
  for (const bool must_be_doubted : {true, false}) {
    for (const Thread& thread : threads_) {
      if (thread.state != State::Waiting || !is_of_kind(*thread.step) ||
          (must_be_doubted && thread.step->instruction != doubt_.at))
        continue;
      bool is_complete = false;
      for (const Thread* other : peers(thread, is_complete)) {
        const Op op = other->step->operation.op;
        const bool may_come =
            other->state == State::Waiting &&
            (other->step == thread.step || op == Op::GridSync || op > Op::Converged ||
             (is_warp_operation(op) && (op == thread.step->operation.op || doubt_.kind != FindingKind::DivergentWarp)));
        if (!may_come) return found({Witness::Kind::Absent, moment(thread), moment(*other)});
      }
    }
  }
}

}  // namespace oxide::prover
