#include "prover/witness/search.hpp"

#include <cstring>
#include <random>

#include "prover/witness/simulator.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;
using Choices = std::map<AtomId, Int>;

constexpr unsigned kAttempts = 12;
constexpr std::int64_t kStepsPerTrial = 1'500'000;
constexpr std::uint64_t kSmallGrid = 4;
constexpr size_t kMaxThreads = 8192;
constexpr Int kNarrowestStride = 16384;
constexpr Int kLargestSize = power_of_two(32);

/// Picks a value for each input in turn: the first that still leaves the doubt open.
class Chooser {
 public:
  Chooser(Model& model, const Doubt& doubt)
      : model_(model), doubt_(doubt), query_(doubt.query), strides_(untested_strides(model, doubt)) {
    std::vector<Formula> stated = model.facts.everywhere();
    for (const Assumption& assumption : model.assumptions.made()) stated.push_back(assumption.formula);
    for (const Block block : {doubt.at->getParent(), model.kernel.control.blocks().back()}) {
      for (const Fact* fact = model.facts.at(*block->getTerminator()).facts; fact; fact = fact->older_condition) {
        const bool is_of_launch = model.terms.all_roots(
            fact->formula.atoms(), [&](AtomId root) { return model.terms[root].kind == AtomKind::Input; });
        if (is_of_launch && (fact->kind == Fact::Kind::Assumed || block == doubt.at->getParent()))
          stated.push_back(fact->formula);
      }
    }
    for (const Formula& fact : stated) {
      if (fact.kind() != Formula::Kind::NonNegative || fact.polynomial().variable_terms().size() != 1 ||
          fact.polynomial().degree() != 1)
        continue;
      if (fact.polynomial().terms().front().coefficient < 0 && fact.polynomial().constant() < power_of_two(31) - 2048)
        stated_most_.emplace(fact.atoms().front(), fact.polynomial().constant());
    }
    model.facts.add_definitions(stated);
    copy_if(stated, std::back_inserter(query_.facts),
            [&](const Formula& fact) { return !is_contained(doubt.query.facts, fact); });

    for (const Block block : model.kernel.control.blocks()) {
      const Formula test = succ_size(block) > 1 ? model.values.edge(block, *succ_begin(block)) : true;
      if (!test.is_literal() ||
          all_of(test.atoms(), [&](AtomId atom) { return model.terms[atom].kind == AtomKind::Input; }))
        continue;
      for (const Term& term : test.polynomial().variable_terms()) {
        if (term.monomial.is_linear()) extents_.insert(term.monomial.newest());
      }
    }

    const Launch& launch = model.launch;
    for (const Polynomial& extent : concat<const Polynomial>(launch.block_size, launch.cluster_size, launch.grid_size))
      append_range(inputs_, extent.atoms());
    append_range(inputs_, launch.shared_bytes.atoms());
    first_argument_ = inputs_.size();
    for (const auto& [atom, place] : launch.arguments()) {
      if (model.kernel.objects.region_at(place.first) == Objects::kUnknown) inputs_.push_back(atom);
    }
  }

  std::optional<Trial> choose(unsigned attempt) {
    // The engine's numbers are the same everywhere, unlike those of the standard distributions.
    std::minstd_rand random(attempt + 1);
    random.discard(3);
    Query query = query_;
    Choices choices;
    std::vector<AtomId> order = inputs_;
    for (size_t i = order.size(); attempt > 0 && i > first_argument_ + 1; --i)
      std::swap(order[i - 1], order[first_argument_ + random() % (i - first_argument_)]);
    std::erase_if(order, [&](AtomId atom) { return strides_.contains(atom); });
    order.insert(order.begin(), strides_.begin(), strides_.end());
    for (const AtomId atom : order) {
      std::vector<Int> values = candidates(atom);
      std::erase_if(values, [&](Int value) { return !is_fair(atom, value, choices); });
      const bool is_asked = is_in(query, atom);
      // Long data with short steps keeps every block busy, whatever the solver makes of the loops over it.
      if (attempt % 3 == 1 && model_.launch.arguments().contains(atom) && values.size() > 4) {
        const Int wanted = extents_.contains(atom) ? (attempt == 1 ? 1000 : 4096) : 1;
        sort(values,
             [&](Int a, Int b) { return std::pair(magnitude(a - wanted), -a) < std::pair(magnitude(b - wanted), -b); });
      } else if (attempt < 3 && model_.launch.arguments().contains(atom) && is_asked && values.size() > 12) {
        // Sizes that differ from one another, rising and then falling, show one that stands in the place of another.
        const size_t place = find(inputs_, atom) - inputs_.begin() - first_argument_;
        const Int size = attempt == 0 ? 2 + place % 6 : 7 - place % 6;
        if (is_fair(atom, size, choices)) values.insert(values.begin(), size);
      } else if (attempt > 1 && !values.empty() && (is_asked || attempt % 2 == 1))
        std::ranges::rotate(values, values.begin() + random() % std::min<size_t>(values.size(), attempt * 2));
      const bool is_last_asked =
          is_asked && none_of(order, [&](AtomId other) { return other != atom && is_in(query, other); });
      const auto chosen = find_if(values, [&](Int value) {
        return !is_asked ||
               !model_.solver.refutes(with(query, atom, value), is_last_asked ? Effort::Quick : Effort::Glance);
      });
      if (chosen == values.end()) return std::nullopt;
      query = with(query, atom, *chosen);
      choices[atom] = *chosen;
    }
    return tried_.insert(choices).second ? make_trial(choices, query) : std::nullopt;
  }

 private:
  /// Sizes are not zero, and stay well within the strides that they are laid out by.
  bool is_fair(AtomId atom, Int value, const Choices& chosen) const {
    if (!model_.terms[atom].range.contains(value) ||
        (value == 0 && doubt_.subject.contains(atom) && !doubt_.sizes.contains(atom)))
      return false;
    if (strides_.contains(atom) || !model_.launch.arguments().contains(atom) ||
        model_.terms[atom].name.ends_with(".len()"))
      return true;
    return all_of(strides_,
                  [&](AtomId stride) { return value <= std::min<Int>(chosen.at(stride), kNarrowestStride / 16); });
  }

  static bool is_in(const Query& query, AtomId atom) {
    return any_of(query.facts, [&](const Formula& fact) { return is_contained(fact.atoms(), atom); });
  }

  static Query with(const Query& query, AtomId atom, Int value) {
    Query narrowed{{}, query.common};
    for (const Formula& fact : query.facts) {
      const Formula fixed = is_contained(fact.atoms(), atom)
                                ? fact.map([&](const Polynomial& part) { return part.substitute(atom, value); })
                                : fact;
      if (!fixed.is_true()) narrowed.facts.push_back(fixed);
    }
    return narrowed;
  }

  /// What only a large block would break is a missing shape, not a fault.
  std::vector<Int> block_extents(AtomId atom) const {
    const Launch::Triple& block = model_.launch.block_size;
    const bool needs_two_warps = doubt_.kind != FindingKind::OutOfBounds;
    if (block[0] != Polynomial::of(atom))
      return needs_two_warps ? std::vector<Int>{2, 1, block[0].contains(atom) ? 1 : 8} : std::vector<Int>{1, 2};
    return needs_two_warps && block[1] == 1 ? std::vector<Int>{64, 32, 16, 8, 4, 2} : std::vector<Int>{8, 4, 2};
  }

  std::vector<Int> candidates(AtomId atom) const {
    const Launch& launch = model_.launch;
    const auto is_among = [&](const Launch::Triple& extents) {
      return any_of(extents, [&](const Polynomial& extent) { return extent.contains(atom); });
    };
    if (is_among(launch.block_size)) return block_extents(atom);
    if (is_among(launch.cluster_size)) return {2, 1, 4};
    if (is_among(launch.grid_size)) return {2, 1, 3, 4, 8};
    if (launch.shared_bytes.contains(atom)) return {49152, 16384, 4096, 1024};
    const auto stated = stated_most_.find(atom);
    const Int most = stated != stated_most_.end() ? stated->second : kLargestSize;
    if (strides_.contains(atom)) {
      const Int wide = kNarrowestStride *
                       power_of_two(6 * std::min<size_t>(std::distance(strides_.begin(), strides_.find(atom)), 2));
      return {std::min(most, wide)};
    }
    if (doubt_.sizes.contains(atom) && stated == stated_most_.end()) return {1, 0};
    if (model_.terms[atom].name.ends_with(".len()")) return {4096, 65536, 1000, 300, 1 << 20, 100, 33, 5, 1, most};
    return {4, 3, 8, 2, 5, 16, 33, 24, 64, 100, 130, 256, 300, 1000, 1024, 2050, 4096, 70000, most, 1, 0};
  }

  std::optional<Trial> make_trial(const Choices& choices, const Query& query) {
    const auto value_of = [&](const Polynomial& value, const Choices& from) -> std::uint32_t {
      return model_.terms
          .evaluate(value,
                    [&](AtomId atom) { return from.contains(atom) ? std::optional(from.at(atom)) : std::nullopt; })
          .value_or(0);
    };
    const Launch& launch = model_.launch;
    Trial trial{.shared_bytes = value_of(launch.shared_bytes, choices)};
    for (unsigned d = 0; d < 3; ++d) {
      trial.block[d] = value_of(launch.block_size[d], choices);
      trial.cluster[d] = value_of(launch.cluster_size[d], choices);
      trial.grid[d] = alignTo(value_of(launch.grid_size[d], choices), trial.cluster[d]);
    }
    const std::uint64_t threads = std::uint64_t{trial.block[0]} * trial.block[1] * trial.block[2];
    if (threads > kMaxBlockThreads) return std::nullopt;
    pack_arguments(choices, trial);

    const auto add_cluster = [&](manifest::Extents block) {
      for (unsigned i = 0; i < trial.cluster[0] * trial.cluster[1] * trial.cluster[2]; ++i) {
        const manifest::Extents inner{i % trial.cluster[0], i / trial.cluster[0] % trial.cluster[1],
                                      i / trial.cluster[0] / trial.cluster[1]};
        for (unsigned d = 0; d < 3; ++d) block[d] = block[d] / trial.cluster[d] * trial.cluster[d] + inner[d];
        if (!is_contained(trial.blocks, block) && (trial.blocks.size() + 1) * threads <= kMaxThreads)
          trial.blocks.push_back(block);
      }
    };
    const std::uint64_t blocks = std::uint64_t{trial.grid[0]} * trial.grid[1] * trial.grid[2];
    if (blocks <= kSmallGrid) {
      for (unsigned i = 0; i < blocks; ++i)
        add_cluster({i % trial.grid[0], i / trial.grid[0] % trial.grid[1], i / trial.grid[0] / trial.grid[1]});
      return trial;
    }
    const auto model = model_.solver.solve(query);
    if (!model) return std::nullopt;
    for (const bool is_second : {false, true}) {
      manifest::Extents block{};
      for (unsigned d = 0; d < 3; ++d) {
        block[d] = value_of(launch.block_index[d].rename([&](AtomId atom) {
                     return is_second && model->contains(twin(atom)) ? twin(atom) : atom;
                   }),
                            *model) %
                   trial.grid[d];
      }
      add_cluster(block);
    }
    return trial;
  }

  void pack_arguments(const Choices& choices, Trial& trial) const {
    const Objects& objects = model_.kernel.objects;
    trial.arguments.resize(*objects[Objects::kParameters].size + sizeof(std::uint64_t));
    for (const auto& [atom, place] : model_.launch.arguments()) {
      if (!choices.contains(atom)) continue;
      const auto value = static_cast<std::int64_t>(choices.at(atom));
      std::memcpy(&trial.arguments[place.first], &value, std::min<size_t>(place.second, sizeof value));
      if (!model_.terms[atom].name.empty()) trial.named.emplace_back(model_.terms[atom].name, value);
    }
    for (ObjectId object = 0; object < objects.size(); ++object) {
      const std::uint64_t address = Address{object}.encode();
      if (objects[object].region)
        std::memcpy(&trial.arguments[objects[object].region->offset], &address, sizeof address);
    }
  }

  Model& model_;
  const Doubt& doubt_;
  Query query_;
  AtomSet strides_;
  /// What indices are compared with.
  AtomSet extents_;
  std::vector<AtomId> inputs_;
  size_t first_argument_ = 0;
  std::map<AtomId, Int> stated_most_;
  std::set<Choices> tried_;
};

}  // namespace

AtomSet untested_strides(Model& model, const Doubt& doubt) {
  AtomSet strides;
  if (doubt.kind != FindingKind::Race) return strides;
  copy_if(doubt.subject, std::inserter(strides, strides.end()), [&](AtomId atom) {
    return model.launch.arguments().contains(atom) && !model.terms[atom].name.ends_with(".len()");
  });
  const auto note_tested = [&](ArrayRef<AtomId> atoms) {
    model.terms.all_roots(atoms, [&](AtomId root) {
      strides.erase(root);
      return true;
    });
  };
  const Control& control = model.kernel.control;
  for (const Block block : control.blocks()) {
    if (succ_size(block) > 1 && none_of(successors(block), [&](Block next) { return control.is_doomed(next); })) {
      // The test of an assumption's `&&` decides nothing.
      const Block join = control.join(block);
      const bool is_in_assumption =
          join && any_of(join->phis(), [&](const PHINode& phi) {
            return phi.getType()->isIntegerTy(1) && none_of(phi.users(), IsaPred<BranchInst, SelectInst, CastInst>);
          });
      if (!is_in_assumption) note_tested(model.values.edge(block, *succ_begin(block)).atoms());
    }
  }
  for (const AtomId atom : doubt.subject) {
    if (model.terms[atom].is_derived() && model.terms[atom].kind != AtomKind::Function)
      note_tested(model.terms[atom].arguments());
  }
  return strides;
}

std::optional<Witness> WitnessSearch::find(Model& model, const Doubt& doubt) {
  // An index from memory may be anything that the caller likes, so it shows a fault only if none could avoid it.
  const bool is_shared = kernel_.objects[doubt.object].is_shared();
  if (doubt.kind == FindingKind::Unproven || doubt.is_evident ||
      (doubt.addresses_from_memory > 0 && doubt.kind != FindingKind::Race))
    return std::nullopt;
  std::optional<Witness> trapping;
  try {
    Chooser chooser(model, doubt);
    for (unsigned attempt = 0; attempt < kAttempts && steps_left_ > 0; ++attempt) {
      auto trial = chooser.choose(attempt);
      for (const Fill fill : {Fill::Zeros, Fill::Scattered}) {
        if (!trial || (fill == Fill::Zeros && doubt.addresses_from_memory > 0 && !is_shared)) continue;
        trial->fill = fill;
        const std::int64_t allowed = std::min(steps_left_, kStepsPerTrial);
        std::int64_t left = allowed;
        Simulator simulator(model, program_, *trial, doubt);
        auto witness = simulator.run(left);
        steps_left_ -= allowed - left;
        if (!witness || (fill == Fill::Zeros && doubt.addresses_from_memory > 1 && !witness->accumulates)) continue;
        if (!simulator.has_trapped()) return witness;
        if (!trapping) trapping = std::move(witness);
      }
    }
  } catch (const TooComplex&) {
    return trapping;
  }
  return trapping;
}

}  // namespace oxide::prover
