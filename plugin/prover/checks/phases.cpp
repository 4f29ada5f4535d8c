#include "prover/checks/phases.hpp"

#include "ir/flatten.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;
using ir::Op;
using Calls = std::vector<const CallBase*>;

constexpr unsigned kMaxCluster = 16;
constexpr size_t kMaxStates = 20'000;

struct Disorder {
  const Instruction* at;
  std::string missing;
  bool lacks_shape = false;
};

/// What one thread has given to the current phase.
struct Share {
  bool arrived = false;
  Int expected = 0;
  /// By the rank of the block that the bytes go to.
  std::array<Int, kMaxCluster> loaded{};

  auto operator<=>(const Share&) const = default;
};

struct State {
  Share share;
  bool phase = false;
  /// The loops that are in an odd iteration.
  std::set<const Loop*> odd;

  auto operator<=>(const State&) const = default;
};

/// Follows each kind of thread through the kernel, taking every way that its place does not rule out.
class Protocol {
 public:
  Protocol(Model& model, Convergence& convergence, BarrierPlace place, const Calls& calls)
      : model_(model), convergence_(convergence), place_(place), calls_(calls) {}

  void check(Phases& phases) {
    read_calls();
    std::map<std::vector<std::optional<Int>>, std::map<const CallBase*, Share>> by_kind;
    std::map<std::pair<const CallBase*, unsigned>, Totals> totals;
    std::set<unsigned> arriving;
    for (rank_ = 0; rank_ < ranks_; ++rank_, by_kind.clear()) {
      for (thread_ = 0; thread_ < model_.launch.listed_threads(); ++thread_) {
        const auto [kind, is_new] = by_kind.try_emplace(decisions());
        if (is_new) kind->second = follow();
        for (const auto& [wait, share] : kind->second) {
          if (share.arrived) arriving.insert(thread_);
          if (is_for_all_ && !share.arrived) throw Disorder{wait, "a thread may wait without having arrived"};
          if (!model_.launch.block_threads().as_constant() && share.expected != share.loaded[rank_])
            throw Disorder{wait, "a thread expects other bytes than it loads"};
          totals[{wait, rank_}].arrivals += share.arrived ? 1 : 0;
          totals[{wait, rank_}].expected += share.expected;
          for (unsigned to = 0; to < ranks_; ++to) totals[{wait, to}].loaded += share.loaded[to];
        }
      }
    }
    for (const auto& [key, total] : totals) {
      if (!is_for_all_ && count_ != total.arrivals)
        throw Disorder{key.first, to_string(total.arrivals) + " threads arrive, which is not the barrier's count"};
      if (total.expected != total.loaded)
        throw Disorder{key.first, "it expects " + to_string(total.expected) + " bytes, and " + to_string(total.loaded) +
                                      " are loaded"};
    }
    for (const CallBase* call : calls_) {
      if (is_arrival(*call)) phases[call] = {place_, false, is_for_all_};
      if (!is_wait(*call)) continue;
      const Spread scope = ranks_ > 1 ? kWithinCluster : kWithinBlock;
      const bool is_together = !convergence_.dividing_branch(*call, scope);
      if (!is_together && (is_for_all_ || ranks_ > 1 || arriving.size() > 1 || op(*call) == Op::MbarrierWaitParity))
        throw Disorder{call, "not all threads wait here together"};
      phases[call] = {place_, true, is_for_all_, is_together ? scope : kSameThread};
    }
  }

 private:
  struct Totals {
    Int arrivals = 0;
    Int expected = 0;
    Int loaded = 0;
  };

  /// A parity is `constant` plus the number of the loop's iteration, if it has one.
  struct Parity {
    bool constant;
    const Loop* loop;
  };

  Disorder unknown_shape() const { return {calls_.front(), "the block's shape is not known", true}; }
  Op op(const Value& call) const { return model_.kernel.operation(call).op; }
  bool is_wait(const CallBase& call) const {
    return op(call) == Op::MbarrierWait || op(call) == Op::MbarrierWaitParity;
  }
  bool is_arrival(const Value& call) const {
    return op(call) == Op::MbarrierArrive || op(call) == Op::MbarrierArriveExpectTx;
  }
  Polynomial operand(const CallBase& call, unsigned position) {
    return model_.values.integer(*call.getArgOperand(position)).value;
  }

  /// A polynomial's value, or a formula's truth, in the thread and the block at hand.
  auto in_thread(const auto& expression) {
    return model_.terms.evaluate(expression, [&](AtomId atom) {
      return ranks_ > 1 && model_.launch.cluster_rank() == Polynomial::of(atom)
                 ? std::optional<Int>(rank_)
                 : model_.launch.in_thread(atom, thread_);
    });
  }

  Int constant(const CallBase& call, unsigned position) {
    const auto value = in_thread(operand(call, position));
    if (!value) throw Disorder{&call, "its bytes, or its blocks, are not decided by the thread's place"};
    return *value;
  }

  bool is_own_token(const Value& token, SmallPtrSetImpl<const Value*>& seen) const {
    const auto* phi = dyn_cast<PHINode>(&token);
    if (!phi) return is_arrival(token) && is_contained(calls_, &token);
    return !seen.insert(phi).second ||
           all_of(phi->incoming_values(), [&](const Value* in) { return is_own_token(*in, seen); });
  }

  Parity read_parity(const CallBase& wait) {
    const Loop* loop = model_.kernel.control.loop(wait.getParent());
    for (const Parity parity :
         {Parity{false, nullptr}, Parity{true, nullptr}, Parity{false, loop}, Parity{true, loop}}) {
      const Polynomial meant =
          model_.terms.remainder((parity.loop ? model_.values.counter(*loop) : 0) + (parity.constant ? 1 : 0), 2);
      if (model_.facts.proves(model_.facts.at(wait), equal(operand(wait, 1), meant), Effort::Full)) return parity;
    }
    throw Disorder{&wait, "its parity is neither constant nor alternating"};
  }

  void read_calls() {
    if (model_.launch.listed_threads() == 0) throw unknown_shape();
    std::set<Op> waits;
    bool is_set_up_again = false;
    for (const CallBase* call : calls_) {
      for (const Block branch : model_.kernel.control.controllers(call->getParent()))
        branches_.insert(model_.kernel.control.index(branch));
      if (is_wait(*call) && waits.insert(op(*call)).second && waits.size() > 1)
        throw Disorder{call, "it is waited for both by token and by parity"};
      SmallPtrSet<const Value*, 4> seen;
      if (op(*call) == Op::MbarrierWait && !is_own_token(*call->getArgOperand(1), seen))
        throw Disorder{call, "the token may be another barrier's"};
      if (op(*call) == Op::MbarrierWaitParity) parities_[call] = read_parity(*call);
      if (op(*call) == Op::MbarrierInit && count_.value_or(operand(*call, 1)) != operand(*call, 1))
        throw Disorder{call, "it is given different counts"};
      if (op(*call) == Op::MbarrierInit) {
        is_set_up_again |= count_ || model_.kernel.control.loop(call->getParent());
        count_ = operand(*call, 1);
      }
      if (op(*call) != Op::TmaLoad || operand(*call, 4).is_zero()) continue;
      ranks_ = model_.launch.cluster_blocks().as_constant().value_or(0);
      if (ranks_ == 0 || model_.launch.cluster_size[0] != ranks_)
        throw Disorder{call, "a multicast needs a cluster of one row, given by oxide::cluster_launch"};
    }
    if (is_set_up_again && !parities_.empty())
      throw Disorder{calls_.front(), "it is waited for by parity, and set up more than once"};
    is_for_all_ = count_ == model_.launch.block_threads();
    if (!is_for_all_ && !model_.launch.block_threads().as_constant()) throw unknown_shape();
  }

  std::optional<bool> may_take(Block from, Block to) {
    if (!branches_.contains(model_.kernel.control.index(from))) return std::nullopt;
    return in_thread(model_.values.edge(from, to));
  }

  /// Threads that agree on all of these do the same to the barrier.
  std::vector<std::optional<Int>> decisions() {
    std::vector<std::optional<Int>> taken;
    for (const CallBase* call : calls_) {
      if (op(*call) != Op::MbarrierArriveExpectTx && op(*call) != Op::TmaLoad) continue;
      taken.push_back(in_thread(operand(*call, op(*call) == Op::TmaLoad ? 4 : 1)));
    }
    for (const unsigned index : branches_) {
      const Block branch = model_.kernel.control.blocks()[index];
      for (const Block next : successors(branch)) taken.push_back(may_take(branch, next));
    }
    return taken;
  }

  void step(const CallBase& call, State& state, std::map<const CallBase*, Share>& shares) {
    Share& share = state.share;
    if (is_arrival(call)) {
      if (std::exchange(share.arrived, true)) throw Disorder{&call, "a thread may arrive twice without waiting"};
      if (op(call) == Op::MbarrierArriveExpectTx) share.expected = constant(call, 1);
    } else if (op(call) == Op::TmaLoad) {
      if (!operand(call, 1).as_constant()) throw Disorder{&call, "the size of its box is not a constant"};
      const Int blocks = constant(call, 4) != 0 ? constant(call, 4) : Int{1} << rank_;
      for (unsigned to = 0; to < ranks_; ++to) share.loaded[to] += (blocks >> to & 1) * constant(call, 1);
      if (constant(call, 4) != 0 && !is_cluster_in_step(call))
        throw Disorder{&call, "another block may still be in the phase before: put a cluster_sync() in between"};
    } else if (is_wait(call)) {
      if (shares.try_emplace(&call, share).first->second != share)
        throw Disorder{&call, "what a thread gives to the phase depends on the way that it came"};
      const auto parity = parities_.find(&call);
      if (parity != parities_.end() &&
          (parity->second.constant != state.odd.contains(parity->second.loop)) != state.phase)
        throw Disorder{&call, "its parity is not that of the current phase"};
      share = {};
      state.phase = !parities_.empty() && !state.phase;
    } else if (share != Share{}) {
      throw Disorder{&call, "a phase may be left unfinished"};
    }
  }

  /// Whether a cluster barrier lies on every way from a wait to this load.
  bool is_cluster_in_step(const CallBase& load) const {
    SmallVector<const Instruction*> work{&load};
    SmallPtrSet<Block, 16> seen;
    while (!work.empty()) {
      const Instruction* at = work.pop_back_val();
      const Block block = at->getParent();
      for (; at && op(*at) != Op::ClusterSync; at = at->getPrevNode()) {
        if (is_contained(calls_, at) && is_wait(cast<CallBase>(*at))) return false;
      }
      for (const Block from : predecessors(block)) {
        if (!at && seen.insert(from).second) work.push_back(from->getTerminator());
      }
    }
    return true;
  }

  std::map<const CallBase*, Share> follow() {
    const Control& control = model_.kernel.control;
    std::map<const CallBase*, Share> shares;
    std::set<std::pair<Block, State>> seen;
    std::vector<std::pair<Block, State>> work{{control.blocks().front(), {}}};
    while (!work.empty()) {
      auto [block, state] = std::move(work.back());
      work.pop_back();
      if (!seen.emplace(block, state).second) continue;
      if (seen.size() > kMaxStates) throw Disorder{calls_.front(), "the bytes of a phase have no bound"};
      for (const CallBase* call : calls_) {
        if (call->getParent() == block) step(*call, state, shares);
      }
      if (isa<ReturnInst>(block->getTerminator()) && state.share != Share{})
        throw Disorder{calls_.back(), "the kernel may end before a phase is waited for"};
      for (const Block next : successors(block)) {
        if (control.is_doomed(next) || may_take(block, next) == false) continue;
        State after = state;
        const Loop* loop = control.loop(next);
        const bool is_counted =
            any_of(parities_, [&](const auto& entry) { return loop && entry.second.loop == loop; }) &&
            loop->getHeader() == next;
        if (is_counted && after.odd.erase(loop) == 0 && control.is_back_edge(block, next)) after.odd.insert(loop);
        work.emplace_back(next, std::move(after));
      }
    }
    return shares;
  }

  Model& model_;
  Convergence& convergence_;
  BarrierPlace place_;
  const Calls& calls_;
  std::optional<Polynomial> count_;
  bool is_for_all_ = false;
  std::set<unsigned> branches_;
  std::map<const CallBase*, Parity> parities_;
  unsigned ranks_ = 1;
  unsigned rank_ = 0;
  unsigned thread_ = 0;
};

}  // namespace

Phases check_phases(Model& model, Convergence& convergence) {
  const auto doubt = [&](const Disorder& disorder) {
    model.doubts.push_back({.lacks_shape = disorder.lacks_shape,
                            .at = disorder.at,
                            .claim = "each phase of this barrier gets what it counts",
                            .missing = disorder.missing});
  };
  std::map<BarrierPlace, Calls> barriers;
  for (const CallBase* call : model.synchronisations) {
    const Op op = model.kernel.operation(*call).op;
    if (op < Op::MbarrierInit || op > Op::TmaLoad || ir::is_trusted(*call)) continue;
    const Pointer place = model.values.pointer(*call->getArgOperand(op == Op::TmaLoad ? 3 : 0));
    if (place.size() != 1 || !place.front().offset.as_constant()) {
      doubt({call, "it is not always the same barrier; oxide::Pipeline takes barriers in turn"});
      return Phases();
    }
    barriers[{place.front().object, place.front().offset.constant()}].push_back(call);
  }
  Phases phases;
  for (const auto& [place, calls] : barriers) {
    try {
      Protocol(model, convergence, place, calls).check(phases);
    } catch (const Disorder& disorder) {
      doubt(disorder);
      model.out_of_phase.insert_range(calls);
    }
  }
  return phases;
}

}  // namespace oxide::prover
