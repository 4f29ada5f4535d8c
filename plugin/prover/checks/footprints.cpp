#include "prover/checks/footprints.hpp"

namespace oxide::prover {
namespace {

bool is_alike(const Access& a, const Access& b) {
  const bool is_atomic = a.mode == Access::Mode::Atomic;
  return a.target.offset.variable_terms() == b.target.offset.variable_terms() && a.target.when == b.target.when &&
         a.target.owner == b.target.owner && !a.queue && !b.queue && a.bytes == b.bytes && a.scope == b.scope &&
         is_atomic == (b.mode == Access::Mode::Atomic) && a.writes == b.writes;
}

/// A read adds nothing beside a write of the same bytes.
bool is_covered(const Footprint& read, const Footprint& write) {
  Access as_write = read.hull;
  as_write.writes = true;
  return !read.hull.writes && read.position == write.position && is_alike(as_write, write.hull) &&
         llvm::all_of(read.members, [&](const Access* member) {
           return llvm::any_of(write.members,
                               [&](const Access* other) { return other->target.offset == member->target.offset; });
         });
}

void cover_members(Terms& terms, Footprint& footprint) {
  const Int first = footprint.hull.target.offset.constant();
  Interval span = Interval::exactly(0);
  Int stride = 0;
  for (const Access* member : footprint.members) {
    span = span.hull(Interval::exactly(member->target.offset.constant() - first));
    stride = gcd(stride, member->target.offset.constant() - first);
  }
  if (stride == 0) return;
  const Polynomial step = Polynomial::of(terms.add({.range = {0, (span.high - span.low) / stride}}));
  footprint.hull.target.offset = footprint.hull.target.offset + span.low + step * stride;
}

class Outliner {
 public:
  explicit Outliner(Terms& terms) : terms_(terms) {}

  void draw(Footprint& footprint) {
    Access& outline = footprint.outline = footprint.hull;
    outline.target.when = true;
    const Polynomial offset = terms_.in_counters(outline.target.offset);
    outline.target.offset = offset;
    size_t used = 0;
    for (const AtomId atom : offset.atoms()) {
      if (terms_[atom].kind != AtomKind::Counter) continue;
      if (used == counters_.size()) counters_.push_back(Polynomial::of(terms_.add({.range = Interval::at_least(0)})));
      outline.target.offset = outline.target.offset.substitute(atom, counters_[used++]);
    }
    const bool is_unique = outline.target.owner || outline.is_tensor;
    footprint.pattern =
        patterns_
            .try_emplace({outline.target.offset, outline.bytes, is_unique ? &footprint : nullptr}, patterns_.size())
            .first->second;
  }

 private:
  Terms& terms_;
  std::vector<Polynomial> counters_;
  std::map<std::tuple<Polynomial, Polynomial, const Footprint*>, unsigned> patterns_;
};

}  // namespace

std::map<ObjectId, std::vector<Footprint>> gather_footprints(Model& model, const Positions& positions) {
  std::map<ObjectId, std::vector<Footprint>> objects;
  for (const Access& access : model.accesses) {
    const Object::Kind kind = model.kernel.objects[access.target.object].kind;
    if (kind == Object::Kind::Unknown || kind == Object::Kind::Local || (access.bytes.is_zero() && !access.is_tensor))
      continue;
    std::vector<Footprint>& footprints = objects[access.target.object];
    const Position position = positions.of(*access.at);
    auto found = footprints.rbegin();
    while (found != footprints.rend() && found->position == position && !is_alike(found->hull, access)) ++found;
    if (found != footprints.rend() && found->position == position) {
      found->members.push_back(&access);
    } else {
      footprints.push_back({access, {&access}, position});
    }
  }
  std::erase_if(objects, [](const auto& entry) {
    return llvm::none_of(entry.second, [](const Footprint& footprint) { return footprint.hull.writes; });
  });
  for (auto& [object, footprints] : objects) {
    for (size_t i = footprints.size(); i-- > 0;) {
      for (size_t j = i + 1; j < footprints.size() && footprints[j].position == footprints[i].position; ++j) {
        // The write must not know more than the read did, as it would after another check.
        if (model.facts.at(*footprints[i].hull.at).facts != model.facts.at(*footprints[j].hull.at).facts ||
            !is_covered(footprints[i], footprints[j]))
          continue;
        footprints.erase(footprints.begin() + i);
        break;
      }
    }
    Outliner outliner(model.terms);
    for (Footprint& footprint : footprints) {
      cover_members(model.terms, footprint);
      outliner.draw(footprint);
    }
  }
  return objects;
}

}  // namespace oxide::prover
