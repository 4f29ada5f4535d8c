#include "prover/checks/races.hpp"

#include "prover/checks/footprints.hpp"
#include "prover/checks/ordering.hpp"
#include "prover/checks/thread_pair.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;

constexpr int kMaxDoubtsPerObject = 2;
/// With fewer footprints than this, asking about their outlines first would only add questions.
constexpr size_t kManyFootprints = 8;

/// Pairs of threads that lie in one group of `scope`, but not in one of `narrower`.
struct PairClass {
  Spread scope;
  /// Nothing for a thread and its own asynchronous accesses.
  std::optional<Spread> narrower;
};

class RaceCheck {
 public:
  RaceCheck(Model& model, Uniformity& uniformity, const Barriers& barriers, const Phases& phases, bool stop_at_first)
      : model_(model),
        uniformity_(uniformity),
        barriers_(barriers),
        phases_(phases),
        positions_(model, barriers, phases),
        stop_at_first_(stop_at_first) {}

  void run() {
    const auto objects = gather_footprints(model_, positions_);
    for (const PairClass& pairs : classes()) {
      pairs_ = pairs;
      Ordering ordering(model_, barriers_, phases_, positions_, pairs.scope);
      ordering_ = &ordering;
      // Shared memory first: a fault there says most about the block's shape.
      for (const auto& [object, footprints] : reverse(objects)) check_object(object, footprints);
      if (pairs.scope == kWithinCluster) check_remote_lifetimes();
      if (!pairs.narrower) check_unfinished();
    }
  }

 private:
  std::vector<PairClass> classes() const {
    std::set<Spread> scopes{kSameThread, kWithinBlock, kWithinGrid};
    for (const auto& [call, scope] : barriers_.scopes) scopes.insert(scope);
    for (const Access& access : model_.accesses) {
      if (access.target.owner ||
          (access.scope == kWithinCluster && model_.kernel.objects[access.target.object].is_global()))
        scopes.insert(kWithinCluster);
    }
    std::vector<PairClass> found;
    for (auto scope = std::next(scopes.begin()); scope != scopes.end(); ++scope)
      found.push_back({*scope, *std::prev(scope)});
    if (any_of(model_.accesses, [](const Access& access) { return access.queue.has_value(); }))
      found.push_back({kSameThread, std::nullopt});
    return found;
  }

  bool is_done(ObjectId object) const {
    if (stop_at_first_) return !model_.doubts.empty();
    return count_if(model_.doubts, [&](const Doubt& doubt) {
             return doubt.kind == FindingKind::Race && doubt.object == object;
           }) >= kMaxDoubtsPerObject;
  }

  bool may_conflict(const Access& a, const Access& b) const {
    const Object& object = model_.kernel.objects[a.target.object];
    if (!a.writes && !b.writes) return false;
    if (!pairs_.narrower) return a.queue.has_value();
    if (object.kind == Object::Kind::Guarded) return false;
    if (object.is_shared() && pairs_.scope > (a.target.owner || b.target.owner ? kWithinCluster : kWithinBlock))
      return false;
    const bool are_atomic = a.mode == Access::Mode::Atomic && b.mode == Access::Mode::Atomic && a.bytes == b.bytes;
    return !are_atomic || std::min(a.scope, b.scope) < pairs_.scope;
  }

  /// Where no path can be followed, any two moments may overlap.
  bool is_unordered(const Access& access) const {
    return ordering_->is_empty() || model_.kernel.control.is_doomed(access.at->getParent()) ||
           (pairs_.narrower && access.queue == Access::kForever);
  }

  void check_object(ObjectId object, const std::vector<Footprint>& footprints) {
    std::multimap<Position, size_t> by_position;
    std::vector<size_t> unordered;
    std::map<std::tuple<unsigned, bool, Access::Mode, Spread>, const Footprint*> kinds;
    for (const Footprint& footprint : footprints)
      kinds.try_emplace({footprint.pattern, footprint.hull.writes, footprint.hull.mode, footprint.hull.scope},
                        &footprint);
    outlines_apart_.clear();
    uses_outlines_ = pairs_.narrower && footprints.size() >= kManyFootprints && 2 * kinds.size() <= footprints.size();
    for (const auto [index, footprint] : enumerate(footprints)) {
      by_position.emplace(footprint.position, index);
      if (is_unordered(footprint.hull)) unordered.push_back(index);
    }
    for (const auto [index, first] : enumerate(footprints)) {
      if (pairs_.narrower &&
          all_of(make_second_range(kinds), [&](const Footprint* second) { return are_always_apart(first, *second); }))
        continue;
      for (const size_t other : unordered) {
        if ((other >= index || !is_unordered(first.hull) || !pairs_.narrower) && !is_done(object))
          check_pair(first, footprints[other], nullptr);
      }
      if (is_unordered(first.hull) || is_done(object) || (!pairs_.narrower && !first.hull.queue)) continue;
      for (const auto& [position, overlaps] : ordering_->overlaps(first.hull)) {
        for (const auto& [key, other] : make_range(by_position.equal_range(position))) {
          for (const Overlap& overlap : overlaps) {
            // Two threads at one position can trade roles, and one thread meets its accesses in order.
            const bool is_at_once = position == first.position && overlap == Overlap{};
            if (is_at_once && (pairs_.narrower ? other < index : other <= index)) continue;
            if (!is_unordered(footprints[other].hull) && !is_done(object))
              check_pair(first, footprints[other], &overlap);
          }
        }
      }
    }
  }

  /// One question for each two patterns keeps a long kernel's cost in step with its length.
  bool are_always_apart(const Footprint& first, const Footprint& second) {
    if (!may_conflict(first.hull, second.hull)) return true;
    if (!uses_outlines_) return false;
    const auto [known, is_new] = outlines_apart_.try_emplace(std::minmax(first.pattern, second.pattern));
    if (is_new) {
      ThreadPair pair(model_, uniformity_, pairs_.scope, [](const Loop&) { return false; });
      const Site start = model_.facts.at(model_.kernel.control.blocks().front()->front());
      known->second =
          model_.solver.refutes(pair.query(meeting(pair, first.outline, second.outline), start, start), Effort::Quick);
    }
    return known->second;
  }

  void check_pair(const Footprint& first, const Footprint& second, const Overlap* overlap) {
    if (are_always_apart(first, second)) return;
    const bool is_single = first.members.size() == 1 && second.members.size() == 1;
    if (!is_single && !collision(first.hull, second.hull, overlap, Effort::Quick)) return;
    std::set<Int> cleared;
    for (const Access* a : first.members) {
      for (const Access* b : second.members) {
        Access shifted = first.hull;
        shifted.target.offset = a->target.offset;
        Access other = second.hull;
        other.target.offset = b->target.offset;
        const Int distance = a->target.offset.constant() - b->target.offset.constant();
        if (cleared.contains(distance)) continue;
        // What is known at the first of each holds at all of them, so one answer serves every pair at that distance.
        if (!is_single && !collision(shifted, other, overlap, Effort::Quick)) {
          cleared.insert(distance);
        } else if (auto query = collision(*a, *b, overlap, Effort::Full)) {
          return doubt(*a, *b, std::move(*query));
        }
      }
    }
  }

  ThreadPair pair_at(Block first, Block second, const Overlap* overlap) {
    return {model_, uniformity_, pairs_.scope, [=, this](const Loop& loop) {
              if (overlap && ordering_->is_in_skeleton(loop.getHeader()))
                return !overlap->loop || !overlap->loop->contains(&loop);
              return !loop.contains(first) && !loop.contains(second) && (uniformity_.of_exit(loop) & pairs_.scope) == 0;
            }};
  }

  void add_overlap(ThreadPair& pair, const Overlap* overlap, std::vector<Formula>& goal) {
    if (!overlap) return;
    goal.push_back(pair.second(overlap->condition));
    if (!overlap->loop) return;
    const Polynomial counter = model_.values.counter(*overlap->loop);
    const Polynomial rounds = pair.second(counter) - counter;
    goal.push_back(overlap->is_at_least ? at_most(overlap->rounds, rounds) : equal(overlap->rounds, rounds));
    goal.push_back(overlap->before);
  }

  Formula are_of_class(ThreadPair& pair) {
    Formula apart = !pair.together(*pairs_.narrower);
    if (pairs_.scope > kWithinBlock || barriers_.straying_threads.empty()) return apart;
    Spread group = kSameThread;
    for (const auto& [call, scope] : barriers_.scopes) group = scope < kWithinBlock ? std::max(group, scope) : group;
    std::vector<Formula> groups;
    groups.reserve(barriers_.straying_threads.size());
    for (const unsigned thread : barriers_.straying_threads)
      groups.push_back(within(model_.launch.flat_thread(), {thread & ~group, thread | group}));
    const Formula strays = Formula::any(groups);
    return pairs_.scope < kWithinBlock ? apart && !strays : apart || (strays && !pair.together(kSameThread));
  }

  /// As an equation where it can be, since that is where the solver looks for radices.
  Formula meet(const Polynomial& start, const Polynomial& length, const Polynomial& other_start,
               const Polynomial& other_length) {
    const Polynomial distance = start - other_start;
    const Int unit = distance.content();
    if (!length.as_constant() || !other_length.as_constant() || unit == 0 ||
        length.constant() + other_length.constant() > power_of_two(32)) {
      return less(distance, other_length) && less(-length, distance) && less(0, length) && less(0, other_length);
    }
    const Polynomial steps = (distance - distance.constant()).divide(unit).first;
    const Interval range{-floor_divide(length.constant() + distance.constant() - 1, unit),
                         floor_divide(other_length.constant() - distance.constant() - 1, unit)};
    if (range.low >= range.high) return range.is_empty() ? false : equal(steps, range.low);
    const auto [slack, is_new] = slacks_.try_emplace({range.low, range.high, goal_slacks_++});
    if (is_new) slack->second = model_.terms.add({.range = range});
    return equal(steps, Polynomial::of(slack->second));
  }

  /// That two threads of the class reach a byte in common.
  std::vector<Formula> meeting(ThreadPair& pair, const Access& a, const Access& b) {
    std::vector<Formula> goal{a.target.when, pair.second(b.target.when), pair.together(pairs_.scope)};
    goal_slacks_ = 0;
    if (!a.is_tensor)
      goal.push_back(meet(a.target.offset, a.bytes, pair.second(b.target.offset), pair.second(b.bytes)));
    for (const auto [own, other] : zip(a.box, b.box))
      goal.push_back(meet(own.first, own.second, pair.second(other.first), pair.second(other.second)));
    if (a.target.owner || b.target.owner) {
      const Polynomial rank = model_.launch.cluster_rank();
      goal.push_back(equal(a.target.owner.value_or(rank), pair.second(b.target.owner.value_or(rank))));
    }
    if (pairs_.narrower) goal.push_back(are_of_class(pair));
    return goal;
  }

  /// The question that could not be settled, if the two may collide.
  std::optional<Query> collision(const Access& a, const Access& b, const Overlap* overlap, Effort effort) {
    const auto span = [&](const Access& access) {
      return model_.terms.range(access.target.offset).hull(model_.terms.range(access.target.offset + access.bytes - 1));
    };
    if (!a.is_tensor && span(a).meet(span(b)).is_empty()) return std::nullopt;
    ThreadPair pair = pair_at(a.at->getParent(), b.at->getParent(), overlap);
    std::vector<Formula> goal = meeting(pair, a, b);
    add_overlap(pair, overlap, goal);
    if (any_of(goal, [](const Formula& part) { return part.is_false(); })) return std::nullopt;
    Query query = pair.query(goal, model_.facts.at(*a.at), model_.facts.at(*b.at));
    return model_.solver.refutes(query, effort) ? std::nullopt : std::optional(std::move(query));
  }

  void doubt(const Access& a, const Access& b, Query query) {
    const Access& write = a.writes ? a : b;
    const Access& other = a.writes ? b : a;
    const std::string& name = model_.kernel.objects[a.target.object].name;
    Doubt doubt{.kind = FindingKind::Race,
                .at = write.at,
                .other = other.at,
                .object = a.target.object,
                .query = std::move(query)};
    const std::string rivals = !pairs_.narrower              ? "its own thread's unfinished copy"
                               : pairs_.scope > kWithinBlock ? "another block"
                                                             : "another thread";
    doubt.name = name;
    doubt.claim = "this write to '" + name + "' never races with " + rivals;
    for (const Access* access : {&a, &b}) {
      model_.terms.close(access->target.offset.atoms(), doubt.subject);
      doubt.addresses_from_memory += model_.comes_from_memory(access->target.offset) ? 1 : 0;
    }
    if (doubt.addresses_from_memory > 0)
      doubt.missing =
          "the index comes from memory, so nothing says that it differs between threads; use an atomic, or an unsafe "
          "region";
    if (write.at != other.at)
      doubt.notes.push_back(
          {other.at->getDebugLoc().get(), std::string("it may meet this ") + (other.writes ? "write" : "read")});
    model_.doubts.push_back(std::move(doubt));
  }

  /// The question of whether a thread at `from` overlaps with the instruction `to`, if it may.
  std::optional<Query> reaches(const Overlaps& overlaps, const Instruction& from, const Instruction& to,
                               const Formula& of_first, const Formula& of_second) {
    const auto found = overlaps.find(positions_.of(to));
    if (found == overlaps.end()) return std::nullopt;
    for (const Overlap& overlap : found->second) {
      ThreadPair pair = pair_at(from.getParent(), to.getParent(), &overlap);
      std::vector<Formula> goal{of_first, pair.second(of_second), pair.together(pairs_.scope)};
      add_overlap(pair, &overlap, goal);
      Query query = pair.query(goal, model_.facts.at(from), model_.facts.at(to));
      if (!model_.solver.refutes(query, Effort::Full)) return query;
    }
    return std::nullopt;
  }

  std::optional<Query> reaches_end(const Access& access, const Formula& condition) {
    for (const Block block : model_.kernel.control.blocks()) {
      if (!isa<ReturnInst>(block->getTerminator())) continue;
      if (auto query = reaches(ordering_->overlaps(access), *access.at, *block->getTerminator(), condition, true))
        return query;
    }
    return std::nullopt;
  }

  /// A block's start and end count as writes to all of its shared memory.
  void check_remote_lifetimes() {
    const Instruction& start = model_.kernel.control.blocks().front()->front();
    for (const Access& access : model_.accesses) {
      if (!access.target.owner || is_done(access.target.object) || access.bytes.is_zero()) continue;
      const Formula is_remote = access.target.when && differ(*access.target.owner, model_.launch.cluster_rank());
      const bool is_multicast = model_.kernel.operation(*access.at).op == ir::Op::TmaLoad;
      auto early = is_unordered(access)
                       ? std::optional(model_.facts.counterexample(model_.facts.at(*access.at), !is_remote))
                       : reaches(ordering_->overlaps_of_start(), start, *access.at, true, is_remote);
      // The block that a multicast goes to waits for it.
      auto query = early || is_multicast ? early : reaches_end(access, is_remote);
      if (!query || model_.solver.refutes(*query, Effort::Full)) continue;
      model_.doubts.push_back(
          {.kind = FindingKind::Race,
           .at = access.at,
           .claim = "the block that owns '" + model_.kernel.objects[access.target.object].name + "' " +
                    (early ? "has started" : "is still running"),
           .missing = std::string("put a cluster_sync() ") + (early ? "before" : "after") + " this access",
           .name = model_.kernel.objects[access.target.object].name,
           .object = access.target.object,
           .query = std::move(*query)});
    }
  }

  /// Shared memory goes with its block, so a bulk copy or a multiply that reads it must be over first.
  void check_unfinished() {
    for (const Access& access : model_.accesses) {
      if (!access.queue || access.writes || access.queue == ir::kCopyQueue || access.is_tensor ||
          is_done(access.target.object))
        continue;
      if (!reaches_end(access, access.target.when)) continue;
      model_.doubts.push_back({.at = access.at,
                               .claim = "this asynchronous read is over before the kernel ends",
                               .missing = "commit it, and wait for it"});
      return;
    }
  }

  Model& model_;
  Uniformity& uniformity_;
  const Barriers& barriers_;
  const Phases& phases_;
  const Positions positions_;
  bool stop_at_first_;
  PairClass pairs_{};
  Ordering* ordering_ = nullptr;
  /// Reused, so that equal questions are equal.
  std::map<std::tuple<Int, Int, unsigned>, AtomId> slacks_;
  unsigned goal_slacks_ = 0;
  /// For the object and the class at hand.
  bool uses_outlines_ = false;
  std::map<std::pair<unsigned, unsigned>, bool> outlines_apart_;
};

}  // namespace

void check_races(Model& model, Uniformity& uniformity, const Barriers& barriers, const Phases& phases,
                 bool stop_at_first) {
  RaceCheck(model, uniformity, barriers, phases, stop_at_first).run();
}

}  // namespace oxide::prover
