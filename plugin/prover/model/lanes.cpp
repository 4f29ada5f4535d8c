#include "prover/model/lanes.hpp"

#include <bit>
#include <numeric>

namespace oxide::prover {
namespace {

template <typename Evaluate>
Spread bits_that_matter(unsigned threads, Evaluate evaluate) {
  std::vector<decltype(evaluate(0U))> results;
  Spread spread = 0;
  for (unsigned thread = 0; thread < threads; ++thread) {
    results.push_back(evaluate(thread));
    if (!results.back()) return kWithinBlock;
    for (unsigned untested = thread & ~spread; untested != 0; untested &= untested - 1) {
      const unsigned bit = untested & -untested;
      if (results[thread ^ bit] != results.back()) spread |= bit;
    }
  }
  return spread;
}

std::uint32_t group_mask(unsigned thread, Spread group) {
  return static_cast<std::uint32_t>(((std::uint64_t{2} << group) - 1) << (thread & kWithinWarp & ~group));
}

}  // namespace

unsigned source_lane(ir::Variant variant, int lane, int distance, int control) {
  const int segment = control >> 8 & 31;
  const int limit = (lane & segment) | (control & 31 & ~segment);
  distance &= 31;
  const int source = variant == ir::Variant::Up          ? lane - distance
                     : variant == ir::Variant::Down      ? lane + distance
                     : variant == ir::Variant::Butterfly ? lane ^ distance
                                                         : (lane & segment) | (distance & ~segment);
  return (variant == ir::Variant::Up ? source >= limit : source <= limit) ? source : lane;
}

bool Lanes::is_listable(llvm::ArrayRef<AtomId> atoms) const {
  return model_.launch.listed_threads() != 0 &&
         model_.terms.all_roots(atoms, [&](AtomId root) { return model_.terms[root].kind == AtomKind::ThreadIndex; });
}

std::optional<Int> Lanes::in_thread(const Polynomial& value, unsigned flat) const {
  return model_.terms.evaluate(value, [&](AtomId atom) { return model_.launch.in_thread(atom, flat); });
}

std::optional<bool> Lanes::in_thread(const Formula& condition, unsigned flat) const {
  return model_.terms.evaluate(condition, [&](AtomId atom) { return model_.launch.in_thread(atom, flat); });
}

Spread Lanes::spread(const Polynomial& value) const {
  return bits_that_matter(model_.launch.listed_threads(), [&](unsigned flat) { return in_thread(value, flat); });
}

Spread Lanes::spread(const Formula& condition) const {
  return bits_that_matter(model_.launch.listed_threads(), [&](unsigned flat) { return in_thread(condition, flat); });
}

std::vector<unsigned> Lanes::threads_at(const llvm::Instruction& instruction) const {
  std::vector<unsigned> threads(model_.launch.listed_threads());
  std::iota(threads.begin(), threads.end(), 0);
  for (const Fact* fact = model_.facts.at(instruction).facts; fact; fact = fact->older_condition) {
    if (fact->kind == Fact::Kind::Branch && is_listable(fact->formula.atoms())) {
      std::erase_if(threads, [&](unsigned flat) { return in_thread(fact->formula, flat) == false; });
    }
  }
  return threads;
}

const LaneMask& Lanes::mask(const llvm::CallBase& operation) {
  const auto [known, is_new] = masks_.try_emplace(&operation);
  LaneMask& mask = known->second;
  if (!is_new) return mask;
  const Polynomial value = model_.values.integer(*operation.getArgOperand(0)).value;
  if (value.as_constant() && static_cast<std::uint32_t>(value.constant()) == ~0U) return mask = {.group = kWithinWarp};
  if (!is_listable(value.atoms())) return mask;

  std::vector<std::uint32_t> by_thread(model_.launch.listed_threads());
  const std::vector<unsigned> threads = threads_at(operation);
  for (const unsigned thread : threads) {
    const auto lanes = in_thread(value, thread);
    if (!lanes || static_cast<std::uint32_t>(*lanes) == 0) return mask;
    by_thread[thread] = static_cast<std::uint32_t>(*lanes);
  }
  const Spread group = threads.empty() ? kWithinWarp : std::popcount(by_thread[threads.front()]) - 1;
  if (is_power_of_two(group + 1) &&
      llvm::all_of(threads, [&](unsigned thread) { return by_thread[thread] == group_mask(thread, group); }))
    mask.group = group;
  mask.by_thread = std::move(by_thread);
  return mask;
}

}  // namespace oxide::prover
