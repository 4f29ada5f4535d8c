#include "prover/checks/ordering.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;
using ir::Op;

/// Iterations are counted up to this, and then stand for all later ones.
constexpr unsigned kCountedRounds = 2;
constexpr unsigned kCountedAsyncRounds = 6;
constexpr int kMaxGroups = 9;
constexpr size_t kMaxStretches = 600;
constexpr size_t kMaxConditionSize = 40;

/// How far the first thread has got with finishing its access.
struct Progress {
  static constexpr int kFinished = -1;

  /// The groups that it has committed since.
  int groups = kFinished;
  /// The mbarrier at which it has arrived since finishing.
  std::optional<BarrierPlace> arrived;

  auto operator<=>(const Progress&) const = default;
};

struct EnteredLoop {
  const Loop* loop;
  unsigned rounds;
  Formula on_entry;

  bool operator==(const EnteredLoop&) const = default;
};

/// A part of a path that follows no back edge of the skeleton.
struct Stretch {
  Position start;
  Progress progress;
  Overlap overlap;
  /// The loops around the start that were entered after the access.
  std::vector<EnteredLoop> entered;

  bool operator==(const Stretch&) const = default;
};

}  // namespace

class Walk {
 public:
  Walk(Ordering& ordering, const Instruction& from, std::optional<unsigned> queue, BarrierPlace completion)
      : ordering_(ordering),
        model_(ordering.model_),
        control_(ordering.control_),
        from_(from),
        queue_(queue),
        completion_(completion),
        counted_rounds_(queue == Access::kForever ? 1
                        : queue                   ? kCountedAsyncRounds
                                                  : kCountedRounds) {}

  Overlaps run() {
    stretches_.push_back({ordering_.positions_.of(from_), {queue_ ? 0 : Progress::kFinished}});
    for (size_t i = 0; i < stretches_.size(); ++i) {
      if (i > kMaxStretches) throw TooComplex("too many paths lead round its barriers");
      follow(Stretch(stretches_[i]));
    }
    return std::move(found_);
  }

 private:
  using Arrivals = std::map<unsigned, std::map<Progress, std::vector<Formula>>>;

  static Formula either(const std::vector<Formula>& ways) {
    Formula any = Formula::any(ways);
    if (any.size() <= kMaxConditionSize) return any;
    std::vector<Formula> kept = any.conjuncts();
    std::erase_if(kept, [](const Formula& part) { return part.size() > 2; });
    if (kept.size() > kMaxConditionSize / 2) kept.erase(kept.begin(), kept.end() - kMaxConditionSize / 2);
    return Formula::all(kept);
  }

  /// Gives false if the call orders the access before all that follows.
  bool cross(const CallBase& call, Progress& progress) const {
    const Op op = model_.kernel.operation(call).op;
    const auto constant = [&](unsigned position) {
      const auto* number = dyn_cast<ConstantInt>(call.getArgOperand(position));
      return number ? static_cast<int>(number->getLimitedValue(kMaxGroups)) : kMaxGroups;
    };
    const auto step = ordering_.phases_.find(&call);
    const bool is_step = step != ordering_.phases_.end();
    if (progress.groups == Progress::kFinished) {
      if (is_step && step->second.is_for_all && ordering_.scope_ <= kWithinBlock) {
        if (step->second.is_wait) return progress.arrived != step->second.barrier;
        if (!progress.arrived) progress.arrived = step->second.barrier;
      }
      return !ordering_.is_barrier(call);
    }
    const bool is_copy = queue_ == ir::kCopyQueue;
    const bool is_own = (op == Op::AsyncCommit || op == Op::AsyncWait) && queue_ < ir::kQueueCount &&
                        static_cast<int>(*queue_) == constant(0);
    if ((is_copy && op == Op::CopyAsyncCommit) || (is_own && op == Op::AsyncCommit))
      progress.groups = std::min(progress.groups + 1, kMaxGroups);
    const bool is_awaited =
        is_step && step->second.is_wait && queue_ == Access::kUntilBarrier && step->second.barrier == completion_;
    if (is_awaited && ordering_.scope_ <= step->second.scope) return false;
    if (is_awaited || (is_copy && op == Op::CopyAsyncWaitAll) ||
        (is_copy && op == Op::CopyAsyncWait && progress.groups > constant(0)) ||
        (is_own && op == Op::AsyncWait && progress.groups > constant(1))) {
      progress.groups = Progress::kFinished;
      return ordering_.scope_ != kSameThread;
    }
    return true;
  }

  /// Whether the first thread is known not to go this way, whenever it comes to the branch.
  bool avoids(Block from, Block to) {
    if (!queue_ || from->getUniqueSuccessor()) return false;
    const auto [known, is_new] = avoided_.try_emplace({from, to});
    if (!is_new) return known->second;
    const Formula way = model_.values.edge(from, to);
    const bool is_fixed = model_.terms.all_roots(
        way.atoms(), [&](AtomId root) { return model_.terms[root].kind <= AtomKind::ThreadIndex; });
    return known->second = is_fixed && model_.facts.proves(model_.facts.at(from_), !way, Effort::Quick);
  }

  void mark(Position position, const Stretch& stretch, const Formula& condition) {
    Overlap overlap = stretch.overlap;
    overlap.condition = condition;
    std::vector<Overlap>& known = found_[position];
    if (!is_contained(known, overlap)) known.push_back(std::move(overlap));
  }

  void mark_region(unsigned block, const Stretch& stretch, const Formula& condition) {
    for (const unsigned member : ordering_.region_blocks_[ordering_.regions_[block]]) {
      for (unsigned segment = 0; segment <= ordering_.positions_.calls_in(member).size(); ++segment)
        mark({member, segment}, stretch, condition);
    }
  }

  void go_round(const Loop& loop, const Stretch& stretch, const std::vector<EnteredLoop>& entered, Progress progress,
                const Formula& condition) {
    Stretch next{{control_.index(loop.getHeader()), 0}, progress, stretch.overlap};
    Overlap& overlap = next.overlap;
    const auto own = find_if(entered, [&](const EnteredLoop& candidate) { return candidate.loop == &loop; });
    if (own == entered.end()) {
      if (stretches_.front() == stretch) overlap.before = condition;
      overlap.rounds = std::min(overlap.loop == &loop ? overlap.rounds + 1 : 1, counted_rounds_);
      overlap.is_at_least = overlap.rounds == counted_rounds_;
      overlap.loop = &loop;
      overlap.condition = true;
    } else {
      copy_if(entered, std::back_inserter(next.entered),
              [&](const EnteredLoop& outer) { return outer.loop != &loop && outer.loop->contains(&loop); });
      const unsigned rounds = std::min(own->rounds + 1, counted_rounds_);
      next.entered.push_back({&loop, rounds, own->on_entry});
      const Polynomial counter = model_.values.counter(loop);
      overlap.condition =
          own->on_entry && (rounds == counted_rounds_ ? at_most(rounds, counter) : equal(rounds, counter));
    }
    if (!is_contained(stretches_, next)) stretches_.push_back(std::move(next));
  }

  /// The skeleton's edges that the first thread can come to from a position, which may be through a free region.
  std::vector<std::tuple<Block, Block, Progress>> leave(Position position, Progress progress, const Stretch& stretch,
                                                        const Formula& condition) {
    std::vector<std::tuple<Block, Block, Progress>> exits;
    std::set<std::pair<unsigned, Progress>> seen;
    std::set<unsigned> marked;
    std::vector<std::pair<Position, Progress>> work{{position, progress}};
    while (!work.empty()) {
      auto [at, state] = work.back();
      work.pop_back();
      const Block block = control_.blocks()[at.first];
      const bool is_free = ordering_.is_free_[at.first];
      if (is_free && marked.insert(ordering_.regions_[at.first]).second) mark_region(at.first, stretch, condition);
      const auto& calls = ordering_.positions_.calls_in(at.first);
      bool goes_on = true;
      for (; goes_on && at.second <= calls.size(); ++at.second) {
        if (!is_free) mark(at, stretch, condition);
        goes_on = at.second == calls.size() || cross(*calls[at.second], state);
      }
      for (const Block next : successors(block)) {
        if (!goes_on || control_.is_doomed(next)) continue;
        const unsigned index = control_.index(next);
        if (ordering_.is_free_[index] && marked.insert(ordering_.regions_[index]).second)
          mark_region(index, stretch, condition);
        if ((!ordering_.is_deciding_[at.first] || ordering_.scope_ == kSameThread) && avoids(block, next)) continue;
        if (!ordering_.is_free_[index]) {
          exits.emplace_back(block, next, state);
        } else if (seen.emplace(index, state).second) {
          work.push_back({{index, 0}, state});
        }
      }
    }
    return exits;
  }

  void follow(const Stretch& stretch) {
    std::vector<EnteredLoop> entered = stretch.entered;
    Arrivals arrivals;
    arrivals[stretch.start.first][stretch.progress].push_back(stretch.overlap.condition);
    for (bool is_first = true; !arrivals.empty(); is_first = false) {
      const auto node = arrivals.extract(arrivals.begin());
      const Block block = control_.blocks()[node.key()];
      const Loop* loop = control_.loop(block);
      const bool enters = !is_first && loop && loop->getHeader() == block;
      if (enters) {
        std::vector<Formula> ways;
        for (const auto& [progress, conditions] : node.mapped()) append_range(ways, conditions);
        entered.push_back({loop, 0, either(ways)});
      }
      for (const auto& [progress, conditions] : node.mapped()) {
        const Formula condition = either(conditions) && (enters ? equal(model_.values.counter(*loop), 0) : true);
        for (const auto& [from, to, after] :
             leave({node.key(), is_first ? stretch.start.second : 0}, progress, stretch, condition)) {
          const Formula taken =
              condition && (ordering_.is_deciding_[control_.index(from)] ? model_.values.edge(from, to) : true);
          if (taken.is_false()) continue;
          if (control_.is_back_edge(from, to)) {
            go_round(*control_.loop(to), stretch, entered, after, taken);
          } else {
            arrivals[control_.index(to)][after].push_back(taken);
          }
        }
      }
    }
  }

  Ordering& ordering_;
  Model& model_;
  const Control& control_;
  const Instruction& from_;
  std::optional<unsigned> queue_;
  BarrierPlace completion_;
  unsigned counted_rounds_;
  std::vector<Stretch> stretches_;
  std::map<std::pair<Block, Block>, bool> avoided_;
  Overlaps found_;
};

Ordering::Ordering(Model& model, const Barriers& barriers, const Phases& phases, const Positions& positions,
                   Spread scope)
    : model_(model),
      control_(model.kernel.control),
      barriers_(barriers),
      phases_(phases),
      positions_(positions),
      scope_(scope),
      is_free_(control_.blocks().size()),
      is_deciding_(is_free_.size()),
      regions_(is_free_.size()) {
  find_skeleton();
}

bool Ordering::is_barrier(const CallBase& call) const {
  const auto barrier = barriers_.scopes.find(&call);
  return scope_ != kSameThread && barrier != barriers_.scopes.end() && scope_ <= barrier->second;
}

void Ordering::find_skeleton() {
  std::set<Block> anchors;
  for (const Block block : control_.blocks()) {
    for (const CallBase* call : positions_.calls_in(control_.index(block))) {
      const auto step = phases_.find(call);
      const bool waits_together = step != phases_.end() && step->second.is_wait && scope_ <= step->second.scope;
      if (is_barrier(*call) || waits_together || (scope_ == kSameThread && !barriers_.scopes.contains(call)))
        anchors.insert(block);
    }
  }
  for (const Access& access : model_.accesses) {
    if (scope_ == kSameThread && access.queue) anchors.insert(access.at->getParent());
  }
  is_empty_ = anchors.empty();
  if (is_empty_) return;
  for (const Block anchor : anchors) {
    for (const Block branch : control_.controllers(anchor)) is_deciding_[control_.index(branch)] = true;
  }
  for (const auto [index, block] : enumerate(control_.blocks())) {
    is_free_[index] = control_.is_doomed(block) || any_of(control_.controllers(block), [&](Block branch) {
                        return !is_deciding_[control_.index(branch)];
                      });
  }
  for (const auto [index, block] : enumerate(control_.blocks())) {
    std::optional<unsigned> sibling = is_free_[index] ? std::optional<unsigned>(index) : std::nullopt;
    for (const Block next : successors(block)) {
      if (!is_free_[control_.index(next)] || control_.is_doomed(next)) continue;
      regions_.join(sibling.value_or(control_.index(next)), control_.index(next));
      sibling = control_.index(next);
    }
  }
  regions_.compress();
  region_blocks_.resize(regions_.getNumClasses());
  for (unsigned index = 0; index < is_free_.size(); ++index) region_blocks_[regions_[index]].push_back(index);
}

const Overlaps& Ordering::overlaps(const Access& access) {
  const BarrierPlace completion{access.completion.object, access.completion.offset.constant()};
  const auto [known, is_new] = walks_.try_emplace({positions_.of(*access.at), access.queue, completion});
  if (is_new) known->second = Walk(*this, *access.at, access.queue, completion).run();
  return known->second;
}

const Overlaps& Ordering::overlaps_of_start() { return overlaps({.at = &control_.blocks().front()->front()}); }

}  // namespace oxide::prover
