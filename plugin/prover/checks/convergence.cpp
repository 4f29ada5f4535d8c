#include "prover/checks/convergence.hpp"

#include <bit>

namespace oxide::prover {
namespace {

using namespace llvm;
using ir::Op;

std::string who(Spread scope, FindingKind kind) {
  if (kind == FindingKind::DivergentWarp)
    return scope > kWithinWarp ? "every thread of its group reaches this operation"
                               : "every lane that it names reaches this warp operation";
  return std::string("every thread of the ") +
         (scope == kWithinGrid      ? "grid"
          : scope == kWithinCluster ? "cluster"
          : scope == kWithinBlock   ? "block"
                                    : "group") +
         " reaches this barrier";
}

Spread scope_of_group(Int threads) { return is_power_of_two(threads) ? threads - 1 : kWithinBlock; }

const Value* condition_of(Block branch) { return branch->getTerminator()->getOperand(0); }

}  // namespace

ThreadPair Convergence::pair_at(Block block, Spread scope) {
  return {model_, uniformity_, scope,
          [=, this](const Loop& loop) { return loop.contains(block) || (uniformity_.of_exit(loop) & scope) == 0; }};
}

bool Convergence::divides(Block branch, Spread scope) {
  if ((uniformity_.of_branch(branch) & scope) == 0) return false;
  if (dividing_.contains({branch, scope})) return true;
  const Control& control = model_.kernel.control;
  const Site site = model_.facts.at(*branch->getTerminator());
  BlockList ways;
  copy_if(successors(branch), std::back_inserter(ways),
          [&](Block next) { return !control.is_doomed(next) && !is_contained(ways, next); });
  for (size_t i = 0; i < ways.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      ThreadPair pair = pair_at(branch, scope);
      Query query = pair.query(
          {model_.values.edge(branch, ways[j]), pair.second(model_.values.edge(branch, ways[i])), pair.together(scope)},
          site, site);
      if (!model_.solver.refutes(query, Effort::Full))
        return dividing_.emplace(std::pair(branch, scope), std::move(query)).second;
    }
  }
  uniformity_.settle_branch(branch, scope);
  return false;
}

bool Convergence::parts_only_others(Block branch, const CallBase& call, Spread group) {
  if (group >= kWithinBlock || (uniformity_.of_branch(branch) & group) == 0 || succ_size(branch) != 2) return false;
  const Formula condition = model_.values.edge(branch, *succ_begin(branch));
  if (!lanes_.is_listable(condition.atoms())) return false;
  std::set<unsigned> parted;
  for (unsigned thread = 0; thread < model_.launch.listed_threads(); ++thread) {
    const auto taken = lanes_.in_thread(condition, thread);
    if (!taken || taken != lanes_.in_thread(condition, thread & ~group)) parted.insert(thread & ~group);
  }
  if (any_of(lanes_.threads_at(call), [&](unsigned thread) { return parted.contains(thread & ~group); })) return false;
  straying_threads_.insert(parted.begin(), parted.end());
  return true;
}

Block Convergence::dividing_branch(const CallBase& call, Spread scope) {
  BlockList branches = model_.kernel.control.controllers(call.getParent());
  // Settling an earlier branch may settle the values that a later one tests.
  sort(branches, [&](Block a, Block b) { return model_.kernel.control.index(a) < model_.kernel.control.index(b); });
  const auto found = find_if(
      branches, [&](Block branch) { return !parts_only_others(branch, call, scope) && divides(branch, scope); });
  return found == branches.end() ? nullptr : *found;
}

std::vector<Note> Convergence::trace(Block branch, Spread scope) const {
  const auto* value = dyn_cast<Instruction>(condition_of(branch));
  const Instruction* place = value && value->getDebugLoc() ? value : branch->getTerminator();
  std::vector<Note> notes{{place->getDebugLoc().get(), "threads can go different ways at this condition"}};
  SmallPtrSet<const Value*, 16> seen;
  while (value && seen.insert(value).second) {
    const ir::Operation operation = model_.kernel.operation(*value);
    const DILocation* where = value->getDebugLoc().get();
    if (operation.op == Op::ThreadIndex || operation.op == Op::BlockIndex || operation.op == Op::LaneIndex) {
      const std::string index =
          operation.op == Op::LaneIndex
              ? "the lane"
              : std::string(operation.op == Op::ThreadIndex ? "threadIdx." : "blockIdx.") + "xyz"[operation.dimension];
      notes.push_back({where, "it depends on " + index + ", which is read here"});
      break;
    }
    SmallVector<const Value*> sources(value->operand_values());
    if (isa<PHINode>(value)) {
      for (const Block earlier : model_.kernel.control.edge_controllers(value->getParent()))
        sources.push_back(condition_of(earlier));
    }
    const auto next = find_if(sources, [&](const Value* source) {
      return isa<Instruction>(source) && (uniformity_.of(*source) & scope) != 0 && !seen.contains(source);
    });
    if (next == sources.end() && where)
      notes.push_back({where, "it depends on this value, which need not be the same in all of them"});
    value = next == sources.end() ? nullptr : cast<Instruction>(*next);
  }
  return notes;
}

void Convergence::doubt_branch(const CallBase& call, Block branch, Spread scope, FindingKind kind) {
  if (!reported_.insert(branch).second) return;
  Doubt doubt{.kind = kind,
              .at = &call,
              .claim = who(scope, kind),
              .other = branch->getTerminator(),
              .notes = trace(branch, scope)};
  const auto asked = dividing_.find({branch, scope});
  doubt.query = asked != dividing_.end() ? asked->second : model_.facts.counterexample(model_.facts.at(call), false);
  model_.doubts.push_back(std::move(doubt));
}

bool Convergence::require(const CallBase& call, Spread scope, FindingKind kind) {
  const Block branch = dividing_branch(call, scope);
  if (!branch) return true;
  if (!model_.solver.refutes(model_.facts.counterexample(model_.facts.at(call), false), Effort::Quick))
    doubt_branch(call, branch, scope, kind);
  return false;
}

bool Convergence::divides_mask(Block branch, const LaneMask& mask) {
  Spread hull = 0;
  for (unsigned thread = 0; thread < mask.by_thread.size(); ++thread) {
    for (std::uint32_t lanes = mask.by_thread[thread]; lanes != 0; lanes &= lanes - 1)
      hull |= (std::countr_zero(lanes) ^ thread) & kWithinWarp;
  }
  for (const Block next : successors(branch)) {
    const Formula condition = model_.values.edge(branch, next);
    if (!lanes_.is_listable(condition.atoms())) return divides(branch, std::bit_ceil(hull + 1) - 1);
    std::vector<std::uint32_t> taking((mask.by_thread.size() + kWithinWarp) / kWarpSize);
    for (unsigned thread = 0; thread < mask.by_thread.size(); ++thread) {
      if (lanes_.in_thread(condition, thread) != false) taking[thread / kWarpSize] |= 1U << thread % kWarpSize;
    }
    for (const auto [thread, lanes] : enumerate(mask.by_thread)) {
      const unsigned present = std::min<size_t>(mask.by_thread.size() - thread / kWarpSize * kWarpSize, kWarpSize);
      const std::uint32_t named = lanes & static_cast<std::uint32_t>((1ULL << present) - 1);
      if ((taking[thread / kWarpSize] & named) != 0 && (~taking[thread / kWarpSize] & named) != 0) return true;
    }
  }
  return false;
}

/// A mask that a vote or a match has just given, for the lanes that it gave it to.
bool Convergence::check_computed_mask(const CallBase& call) {
  const auto* source = dyn_cast<CallBase>(call.getArgOperand(0));
  const ir::Operation operation = source ? model_.kernel.operation(*source) : ir::Operation{};
  const bool is_ballot = operation.op == Op::Vote && operation.variant == ir::Variant::Ballot;
  if (!is_ballot && operation.op != Op::ActiveMask &&
      (operation.op != Op::Match || operation.variant != ir::Variant::Any))
    return false;
  const Formula voted = is_ballot ? model_.values.truth(*source->getArgOperand(1)) : true;
  if (!model_.facts.proves(model_.facts.at(call), voted, Effort::Full)) return false;
  const BlockList earlier = model_.kernel.control.controllers(source->getParent());
  for (const Block branch : model_.kernel.control.controllers(call.getParent())) {
    const auto tests_the_vote = [&](Block next) {
      return is_contained(voted.conjuncts(), model_.values.edge(branch, next)) ||
             model_.values.edge(branch, next) == voted;
    };
    const bool comes_after =
        !is_contained(earlier, branch) || model_.kernel.control.dominators().dominates(source->getParent(), branch);
    const bool is_latch_of_both =
        is_contained(earlier, branch) && model_.kernel.control.dominators().dominates(call.getParent(), branch) &&
        model_.kernel.control.loop(call.getParent()) == model_.kernel.control.loop(source->getParent());
    if (comes_after && !is_latch_of_both && none_of(successors(branch), tests_the_vote) && divides(branch, kWithinWarp))
      doubt_branch(call, branch, kWithinWarp, FindingKind::DivergentWarp);
  }
  return true;
}

/// The last warp of an odd-sized block has lanes missing, and a shuffle from one of those gives an undefined value.
void Convergence::check_lanes_exist(const CallBase& call) {
  const ir::Operation operation = model_.kernel.operation(call);
  const Int threads = model_.launch.block_threads().as_constant().value_or(0);
  if (operation.op != Op::Shuffle || operation.variant == ir::Variant::Up || threads % kWarpSize == 0) return;
  const Integer distance = model_.values.integer(*call.getArgOperand(2));
  const Polynomial control = model_.values.integer(*call.getArgOperand(3)).value;
  if (operation.variant == ir::Variant::Index && distance.range.within({0, threads % kWarpSize - 1})) return;
  bool is_missing = false;
  bool is_unknown = false;
  for (const unsigned thread : lanes_.threads_at(call)) {
    if (thread < threads - threads % kWarpSize) continue;
    const auto own_distance = lanes_.in_thread(distance.value, thread);
    const auto own_control = lanes_.in_thread(control, thread);
    is_unknown |= !own_distance || !own_control;
    is_missing |=
        own_distance && own_control &&
        source_lane(operation.variant, thread % kWarpSize, *own_distance, *own_control) >= threads % kWarpSize;
  }
  const Formula is_in_whole_warp = less(model_.launch.flat_thread(), threads - threads % kWarpSize);
  if ((!is_missing && !is_unknown) || model_.facts.proves(model_.facts.at(call), is_in_whole_warp, Effort::Quick) ||
      !reported_.insert(nullptr).second)
    return;
  const auto is_by_place = [&](Block branch) {
    return lanes_.is_listable(model_.values.edge(branch, *succ_begin(branch)).atoms());
  };
  const bool is_evident = is_missing && all_of(model_.kernel.control.controllers(call.getParent()), is_by_place);
  model_.doubts.push_back({.kind = is_evident ? FindingKind::DivergentWarp : FindingKind::Unproven,
                           .is_evident = is_evident,
                           .at = &call,
                           .claim = is_evident ? "shuffle from a lane that the block does not have"
                                               : "this shuffle reads only lanes that the block has",
                           .missing = "the last warp of " + to_string(threads) + " threads has only " +
                                      to_string(threads % kWarpSize) + " lanes"});
}

void Convergence::check_warp_operation(const CallBase& call, Barriers& barriers) {
  const LaneMask& mask = lanes_.mask(call);
  const bool orders = model_.kernel.operation(call).op == Op::WarpSync;
  if (mask.by_thread.empty() && mask.group) {
    check_lanes_exist(call);
    if (require(call, kWithinWarp, FindingKind::DivergentWarp) && orders) barriers.scopes[&call] = kWithinWarp;
    return;
  }
  const auto agrees = [&](size_t thread) {
    const std::uint32_t own = mask.by_thread[thread];
    return own == 0 || ((own >> thread % kWarpSize & 1) != 0 && all_of(seq(kWarpSize), [&](unsigned lane) {
                          const size_t other = thread / kWarpSize * kWarpSize + lane;
                          return (own >> lane & 1) == 0 || other >= mask.by_thread.size() ||
                                 mask.by_thread[other] == own || mask.by_thread[other] == 0;
                        }));
  };
  if (mask.by_thread.empty() ? !check_computed_mask(call)
                             : !mask.group && !all_of(seq(mask.by_thread.size()), agrees)) {
    const Query query = model_.facts.counterexample(model_.facts.at(call), false);
    if (model_.solver.refutes(query, Effort::Quick) || !reported_.insert(nullptr).second) return;
    model_.doubts.push_back({.kind = FindingKind::DivergentWarp,
                             .at = &call,
                             .claim = "this mask names its own lane, and is the same in every lane that it names",
                             .query = query});
    return;
  }
  if (mask.by_thread.empty()) return;
  const BlockList branches = model_.kernel.control.controllers(call.getParent());
  if (const auto branch = find_if(branches, [&](Block candidate) { return divides_mask(candidate, mask); });
      branch != branches.end()) {
    doubt_branch(call, *branch, mask.group.value_or(kWithinWarp), FindingKind::DivergentWarp);
  } else if (orders && mask.group && !dividing_branch(call, *mask.group)) {
    barriers.scopes[&call] = *mask.group;
  }
}

void Convergence::check_named_barrier(const CallBase& call, Barriers& barriers) {
  const auto operand = [&](const CallBase& of, unsigned position) {
    return model_.values.integer(*of.getArgOperand(position)).value;
  };
  const Polynomial count = operand(call, 1);
  const bool waits = model_.kernel.operation(call).op == Op::NamedBarrierSync;
  const std::vector<unsigned> own = lanes_.threads_at(call);
  std::set<unsigned> everyone;
  bool is_alone = waits;
  bool is_known = true;
  for (const CallBase* other : model_.synchronisations) {
    const Op op = model_.kernel.operation(*other).op;
    if (op != Op::NamedBarrierSync && op != Op::NamedBarrierArrive) continue;
    is_known &= operand(*other, 0).as_constant().has_value();
    if (operand(*other, 0) != operand(call, 0)) continue;
    const std::vector<unsigned> threads = lanes_.threads_at(*other);
    everyone.insert(threads.begin(), threads.end());
    is_known &= operand(*other, 1) == count;
    is_alone &= threads == own && op == Op::NamedBarrierSync;
  }
  if (is_known && is_alone && count == model_.launch.block_threads()) {
    require(call, kWithinBlock, FindingKind::DivergentBarrier);
    barriers.scopes[&call] = kWithinBlock;
    return;
  }
  const auto is_by_place = [&](Block branch) {
    return all_of(successors(branch),
                  [&](Block next) { return lanes_.is_listable(model_.values.edge(branch, next).atoms()); })
               ? !divides(branch, kWithinWarp)
               : !divides(branch, kWithinBlock);
  };
  const BlockList branches = model_.kernel.control.controllers(call.getParent());
  if (!is_known || count != Int{everyone.size()} || !model_.launch.block_threads().as_constant() ||
      !all_of(branches, is_by_place)) {
    model_.doubts.push_back({.lacks_shape = true,
                             .at = &call,
                             .claim = "exactly as many threads as this barrier counts reach it",
                             .missing = "the threads' places in a block of known shape must decide which of them do"});
    return;
  }
  const Spread group = own.size() - 1;
  if (is_alone && is_power_of_two(own.size()) && (own.front() & group) == 0 && own.back() == own.front() + group &&
      !dividing_branch(call, group))
    barriers.scopes[&call] = group;
}

void Convergence::check_group(const CallBase& call) {
  const Int threads = model_.values.integer(*call.getArgOperand(0)).value.as_constant().value_or(0);
  require(call, scope_of_group(threads), threads == 0 ? FindingKind::DivergentBarrier : FindingKind::DivergentWarp);
  const Formula is_whole =
      threads == 0 ? true : equal(model_.terms.remainder(model_.launch.block_threads(), threads), 0);
  const Polynomial whole_groups =
      model_.terms.quotient(model_.launch.block_threads(), std::max<Int>(threads, 1)) * threads;
  if (model_.facts.proves(model_.facts.at(call), is_whole || less(model_.launch.flat_thread(), whole_groups),
                          Effort::Quick))
    return;
  const std::string groups = "whole groups of " + to_string(threads) + " threads";
  if (!model_.kernel.is_plain() &&
      !model_.assumptions.require(model_.facts.at(call), is_whole, "the kernel works in " + groups, false)) {
    model_.doubts.push_back({.at = &call, .claim = "the block consists of " + groups});
  }
}

void Convergence::check_uniform(const CallBase& call) {
  const Int threads = model_.values.integer(*call.getArgOperand(1)).value.as_constant().value_or(0);
  const Spread scope = scope_of_group(threads);
  const Value& operand = *call.getArgOperand(0);
  if ((uniformity_.of(operand) & scope) == 0 || ir::is_trusted(call)) return;
  const Polynomial value = model_.values.integer(operand).value;
  const Site site = model_.facts.at(call);
  ThreadPair pair = pair_at(call.getParent(), scope);
  Query query = pair.query({differ(value, pair.second(value)), pair.together(scope)}, site, site);
  if (model_.solver.refutes(query, Effort::Full)) return;
  model_.doubts.push_back({.at = &call,
                           .claim = "all " + to_string(threads) + " threads of the group give the same operand here",
                           .query = std::move(query)});
}

Barriers Convergence::check() {
  Barriers barriers;
  for (const CallBase* call : model_.synchronisations) {
    const Op op = model_.kernel.operation(*call).op;
    if (op == Op::BlockBarrier || op == Op::BlockVote || op == Op::ClusterSync || op == Op::GridSync) {
      const Spread scope = op == Op::GridSync ? kWithinGrid : op == Op::ClusterSync ? kWithinCluster : kWithinBlock;
      require(*call, scope, FindingKind::DivergentBarrier);
      barriers.scopes[call] = scope;
      if (scope == kWithinBlock && call->arg_size() > 0 && !isa<Constant>(call->getArgOperand(0))) {
        model_.doubts.push_back({.at = call,
                                 .claim = "all threads wait at the same barrier here",
                                 .missing = "its number is not a constant"});
      }
    } else if (op == Op::NamedBarrierSync || op == Op::NamedBarrierArrive) {
      check_named_barrier(*call, barriers);
    } else if (ir::is_warp_operation(op)) {
      check_warp_operation(*call, barriers);
    } else if (op == Op::Converged) {
      check_group(*call);
    } else if (op == Op::Uniform) {
      check_uniform(*call);
    }
  }
  barriers.straying_threads = straying_threads_;
  return barriers;
}

}  // namespace oxide::prover
