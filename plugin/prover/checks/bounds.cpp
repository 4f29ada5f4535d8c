#include "prover/checks/bounds.hpp"

#include <llvm/Support/NVPTXAddrSpace.h>

#include "ir/flatten.hpp"
#include "prover/arithmetic/spelling.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;
using Kind = Object::Kind;

std::string name_of_space(unsigned space) {
  return space == NVPTXAS::ADDRESS_SPACE_GLOBAL   ? "global"
         : space == NVPTXAS::ADDRESS_SPACE_SHARED ? "the block's own shared"
                                                  : "that";
}

/// The arguments, and values from memory, that an index is made of or is compared with. A comparison that involves the
/// block's index guards the end of the data, and does not limit an index into one block's array.
AtomSet limiting_atoms(Model& model, Site site, const AtomSet& subject) {
  AtomSet related = subject;
  for (const Formula& fact : model.facts.relevant(site, to_vector(subject), false)) {
    AtomSet atoms;
    model.terms.close(fact.atoms(), atoms);
    const auto is_local = [&](AtomId atom) {
      return subject.contains(atom) && model.terms[atom].kind != AtomKind::Input;
    };
    if (any_of(atoms, is_local) &&
        none_of(atoms, [&](AtomId atom) { return model.terms[atom].kind == AtomKind::BlockIndex; }))
      related.insert(atoms.begin(), atoms.end());
  }
  std::erase_if(related,
                [&](AtomId atom) { return !model.launch.arguments().contains(atom) && !model.terms[atom].is_data(); });
  return related;
}

Doubt doubt_about_index(Model& model, const Instruction& at, const Formula& goal, const Polynomial& index,
                        const Polynomial& excess, const std::string& name) {
  const Site site = model.facts.at(at);
  Doubt doubt{.kind = FindingKind::OutOfBounds,
              .at = &at,
              .claim = "this access stays within '" + name + "'",
              .name = name,
              .query = model.facts.counterexample(site, goal)};
  model.terms.close(index.atoms(), doubt.subject);
  doubt.sizes = limiting_atoms(model, site, doubt.subject);
  doubt.remedy = model.assumptions.condition_for(site, excess, 0);
  doubt.addresses_from_memory = model.comes_from_memory(index) ? 1 : 0;
  if (doubt.addresses_from_memory > 0) doubt.missing = "the index comes from memory, and nothing tests it";
  return doubt;
}

class BoundsCheck {
 public:
  BoundsCheck(Model& model, Uniformity& uniformity) : model_(model), uniformity_(uniformity) {}

  void run() {
    for (const auto& [call, condition] : model_.conditions) {
      if (probe_of(*call) != Probe::Subscript || model_.facts.proves(model_.facts.at(*call), condition, Effort::Full))
        continue;
      if (reported_names_.insert(probe_name(*call)).second) {
        const Polynomial index = model_.values.integer(*call->getArgOperand(0)).value;
        const Polynomial excess = index + 1 - model_.values.integer(*call->getArgOperand(1)).value;
        model_.doubts.push_back(doubt_about_index(model_, *call, condition, index, excess, probe_name(*call)));
      }
    }
    for (const Access& access : model_.accesses) {
      if (!reported_.contains(access.target.object)) check(access);
    }
    for (const CallBase* call : model_.synchronisations) {
      if (model_.kernel.operation(*call).op == ir::Op::Reserves) check_reservation(*call);
    }
  }

 private:
  bool holds(const Access& access, const Formula& condition, Effort effort = Effort::Full) {
    return model_.facts.proves(model_.facts.at(*access.at),
                               access.target.when.is_true() ? condition : !access.target.when || condition, effort);
  }

  void doubt(const Access& access, std::string claim, std::string missing = "") {
    if (holds(access, false)) return;
    reported_.insert(access.target.object);
    model_.doubts.push_back({.at = access.at, .claim = std::move(claim), .missing = std::move(missing)});
  }

  /// Plain CUDA may read through any pointer, so long as the kernel writes nothing that it could point to.
  bool is_harmless_read(const Access& access) const {
    return model_.kernel.is_plain() && !access.writes && none_of(model_.accesses, [&](const Access& other) {
             return other.writes && model_.kernel.objects[other.target.object].kind != Kind::Local;
           });
  }

  void check(const Access& access) {
    const Target& target = access.target;
    const Object& object = model_.kernel.objects[target.object];
    if (object.kind == Kind::Unknown) {
      if (target.wrong_space) {
        return doubt(access, "this operand lies in the kind of memory that the instruction takes",
                     "it may lie outside " + name_of_space(*target.wrong_space) + " memory");
      }
      if (is_harmless_read(access)) return;
      return doubt(
          access, "this pointer leads into an object of the kernel's",
          target.is_null ? "it may be null" : "it comes from memory or from an integer, so it may point anywhere");
    }
    if (access.writes && !object.may_be_written && !(access.is_notional && object.kind == Kind::Guarded))
      return doubt(access, "'" + object.name + "' may be written", "it is read-only");
    if (access.mode == Access::Mode::Atomic && object.kind == Kind::Local) {
      return doubt(access, "this atomic lies in shared or global memory",
                   "the hardware has no atomics on a thread's own variables, so use a plain one");
    }
    if (target.owner && !holds(access, less(*target.owner, model_.launch.cluster_blocks())) &&
        model_.kernel.operation(*access.at).op != ir::Op::TmaLoad) {
      return doubt(access, "this rank is that of a block in the cluster");
    }
    if (object.kind == Kind::Guarded && !access.is_notional) check_still_guarded(access);
    if (!model_.kernel.is_plain() && !access.is_tensor) check_alignment(access);
    if (access.is_notional) return;
    const auto size = model_.launch.size(target.object);
    if (!size && !model_.kernel.is_plain())
      return doubt(access, "this access stays within '" + object.name + "'", "its size is not known");
    if (!size && object.kind != Kind::DynamicShared) return;
    const Formula inside = at_most(0, target.offset) && (size ? at_most(target.offset + access.bytes, *size) : true);
    if (reported_names_.contains(object.name) ||
        holds(access, access.bytes.as_constant() ? inside : equal(access.bytes, 0) || inside))
      return;
    if (object.kind == Kind::DynamicShared && !model_.kernel.is_plain() && holds(access, at_most(0, target.offset)) &&
        model_.assumptions.bound(model_.facts.at(*access.at), target.offset + access.bytes - *size, 0,
                                 "the kernel uses that much dynamic shared memory", false)) {
      return;
    }
    reported_.insert(target.object);
    Doubt& added =
        model_.doubts.emplace_back(doubt_about_index(model_, *access.at, !target.when || inside, target.offset,
                                                     size ? target.offset + access.bytes - *size : 0, object.name));
    added.object = target.object;
    if (object.kind == Kind::Region) {
      added.kind = FindingKind::Unproven;
      added.missing = "only operator[] checks an index against the length";
    }
  }

  void check_alignment(const Access& access) {
    const Target& target = access.target;
    const Object& object = model_.kernel.objects[target.object];
    const Int alignment = access.alignment;
    const auto is_multiple = [&](const Polynomial& value) {
      return equal(model_.terms.remainder(value, alignment), 0);
    };
    const bool is_base_aligned = object.alignment >= access.alignment;
    // A fault in a local or a parameter would be the compiler's, which chooses their alignment.
    if (alignment <= 1 || object.kind == Kind::Local || object.kind == Kind::Parameters ||
        (is_base_aligned && is_multiple(target.offset).is_true()))
      return;
    const Polynomial base = is_base_aligned ? 0 : model_.launch.address(target.object, false);
    if (holds(access, is_multiple(base + target.offset))) return;
    const Site site = model_.facts.at(*access.at);
    const std::string reason = "the kernel accesses '" + object.name + "' " + to_string(alignment) + " bytes at a time";
    const auto require = [&](const Polynomial& value) {
      const Int unit = gcd(gcd(value.content(), value.constant()), alignment);
      const Formula condition =
          equal(model_.terms.divide(value.divide(unit).first, alignment / unit, Rounding::TowardsZero).second, 0);
      return model_.facts.proves(site, condition, Effort::Quick) ||
             model_.assumptions.require(site, condition, reason, false);
    };
    bool is_aligned = is_base_aligned || require(base);
    if (is_aligned && !holds(access, is_multiple(target.offset))) {
      // Each thread's index may be anything, so whatever the launch multiplies it by must be a multiple.
      std::map<Monomial, Polynomial> strides;
      const Polynomial offset = model_.terms.in_counters(target.offset);
      for (const Term& term : offset.terms()) {
        Monomial index;
        for (const AtomId atom : term.monomial) index = can_spell(model_.terms, atom) ? index : index * Monomial(atom);
        if (term.coefficient % alignment != 0)
          strides[index] = strides[index] + Polynomial(*term.monomial.divided_by(index), term.coefficient);
      }
      is_aligned = all_of(make_second_range(strides), require);
    }
    if (!is_aligned)
      doubt(access, "this access to '" + object.name + "' is aligned to " + to_string(alignment) + " bytes");
  }

  void check_still_guarded(const Access& access) {
    const auto* acquire = cast<Instruction>(model_.kernel.objects[access.target.object].value);
    for (const Access& release : model_.accesses) {
      if (!release.is_notional || !release.writes || release.target.object != access.target.object) continue;
      SmallVector<const Instruction*> work{release.at};
      SmallPtrSet<Block, 16> seen;
      while (!work.empty()) {
        const Instruction* at = work.pop_back_val();
        const Block block = at->getParent();
        while (at && at != acquire && at != access.at) at = at->getNextNode();
        if (at == access.at) return doubt(access, "the stage is still held here", "it may have been released");
        for (const Block next : successors(block)) {
          if (!at && seen.insert(next).second) work.push_back(&next->front());
        }
      }
    }
  }

  void check_reservation(const CallBase& call) {
    const Pointer place = model_.values.pointer(*call.getArgOperand(0));
    const Target& target = place.front();
    Access reservation{.at = &call, .target = target, .bytes = model_.values.integer(*call.getArgOperand(1)).value};
    const bool is_fixed = model_.terms.all_roots(
        target.offset.atoms(), [&](AtomId root) { return model_.terms[root].kind == AtomKind::Input; });
    if (place.size() != 1 || !is_fixed || target.owner || !model_.kernel.objects[target.object].is_shared() ||
        uniformity_.of(*call.getArgOperand(1)) != 0) {
      return doubt(reservation, "every thread gives the pipeline the same shared memory");
    }
    check(reservation);
    for (const Access& other : concat<const Access>(model_.accesses, reservations_)) {
      if (other.target.object != target.object || other.bytes.is_zero()) continue;
      if (!holds(other, at_most(other.target.offset + other.bytes, target.offset) ||
                            at_most(target.offset + reservation.bytes, other.target.offset))) {
        return doubt(other, "this stays clear of the pipeline's storage");
      }
    }
    reservations_.push_back(std::move(reservation));
  }

  Model& model_;
  Uniformity& uniformity_;
  std::set<ObjectId> reported_;
  std::set<std::string> reported_names_;
  std::vector<Access> reservations_;
};

}  // namespace

void check_bounds(Model& model, Uniformity& uniformity) { BoundsCheck(model, uniformity).run(); }

std::vector<Doubt> review_checked_subscripts(Model& model) {
  std::vector<Doubt> doubts;
  for (const auto& [call, condition] : model.conditions) {
    if (probe_of(*call) != Probe::None || doubts.size() > 2) continue;
    const Site site = model.facts.at(*call);
    const Polynomial index = model.values.integer(*call->getArgOperand(0)).value;
    const Polynomial length = model.values.integer(*call->getArgOperand(1)).value;
    AtomSet sources;
    model.terms.close(length.atoms(), sources);
    const bool is_dynamic =
        any_of(model.launch.shared_bytes.atoms(), [&](AtomId bytes) { return sources.contains(bytes); });
    if ((!is_dynamic && !length.as_constant()) || model.facts.proves(site, condition, Effort::Quick)) continue;
    if (is_dynamic) {
      if (can_spell(model.terms, length.atoms()))
        model.assumptions.bound_closely(site, index - length, -1, "the kernel uses that much dynamic shared memory");
      continue;
    }
    // The access that the check guards follows it.
    const auto access = find_if(model.accesses, [&](const Access& later) {
      return later.at->getParent() == call->getParent() && call->comesBefore(later.at);
    });
    const std::string name =
        access == model.accesses.end() ? "the array" : model.kernel.objects[access->target.object].name;
    Doubt doubt = doubt_about_index(model, *call, condition, index, 0, name);
    if (!doubt.sizes.empty() || model.solver.refutes(doubt.query, Effort::Full)) continue;
    const bool is_by_shape =
        any_of(doubt.subject, [&](AtomId atom) { return model.terms[atom].kind == AtomKind::Input; });
    if (is_by_shape) {
      model.assumptions.bound_closely(site, index - length, -1,
                                      "'" + name + "' has " + to_string(length.constant()) + " elements");
    } else {
      doubts.push_back(std::move(doubt));
    }
  }
  return doubts;
}

}  // namespace oxide::prover
