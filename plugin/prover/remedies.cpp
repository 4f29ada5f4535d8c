#include "prover/remedies.hpp"

#include "prover/arithmetic/spelling.hpp"
#include "prover/witness/search.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;

constexpr size_t kMaxGuesses = 52;

std::vector<AtomId> inputs_of(const Model& model, const Doubt& doubt) {
  AtomSet atoms;
  for (const Formula& fact : doubt.query.facts) {
    copy_if(fact.atoms(), std::inserter(atoms, atoms.end()),
            [&](AtomId atom) { return model.terms[atom].kind == AtomKind::Input && can_spell(model.terms, atom); });
  }
  return {atoms.begin(), atoms.end()};
}

}  // namespace

std::vector<Premise> divisor_signs(const Kernel& kernel) {
  SmallVector<const Value*> factors;
  for (const Value* value : kernel.placing_writes) {
    const auto* division = dyn_cast<BinaryOperator>(value);
    if (division && division->isIntDivRem()) factors.push_back(division->getOperand(1));
  }
  std::set<std::uint32_t> offsets;
  while (!factors.empty()) {
    const Value* factor = factors.pop_back_val();
    if (const auto* argument = dyn_cast<Argument>(factor))
      offsets.insert(kernel.task.kernel.params[argument->getArgNo()].offset);
    if (isa<MulOperator, SExtInst>(factor)) append_range(factors, cast<User>(factor)->operand_values());
  }
  std::vector<Premise> premises;
  for (const manifest::Scalar& scalar : kernel.task.kernel.scalars) {
    if (scalar.is_signed && offsets.contains(scalar.offset))
      premises.push_back({Premise::Kind::Sign, scalar.name + " >= 0"});
  }
  return premises;
}

std::vector<Premise> usual_premises(Model& model) {
  std::vector<Premise> premises;
  for (const Doubt& doubt : model.doubts) {
    for (const AtomId atom : inputs_of(model, doubt)) {
      const Formula is_natural = at_most(0, Polynomial::of(atom));
      const Premise sign{Premise::Kind::Sign, model.terms[atom].name + " >= 0"};
      if (!is_contained(premises, sign) && !model.facts.proves(model.facts.at(*doubt.at), is_natural, Effort::Quick))
        premises.push_back(sign);
    }
  }
  const Kernel& kernel = model.kernel;
  if (!kernel.is_plain() && !kernel.read.grid[0]) {
    const bool has_clusters = kernel.read.uses_clusters || kernel.task.kernel.cluster;
    premises.push_back({Premise::Kind::SingleBlock, has_clusters ? "gridDim.x == clusterDim.x" : "gridDim.x == 1"});
  }
  return premises;
}

std::vector<manifest::Extents> block_shapes(const Model& model) {
  const Kernel& kernel = model.kernel;
  const bool is_hopeless = all_of(model.doubts, [](const Doubt& doubt) {
    return doubt.addresses_from_memory > 0 || (doubt.query.facts.empty() && !doubt.lacks_shape);
  });
  if (kernel.task.kernel.contract.block || !kernel.read.block[0] || is_hopeless) return {};
  std::vector<manifest::Extents> shapes;
  const auto& bounds = kernel.task.kernel.launch_bounds;
  const auto add = [&](std::uint64_t x, std::uint64_t y) {
    const manifest::Extents shape{static_cast<std::uint32_t>(x), static_cast<std::uint32_t>(y), 1};
    if (x * y >= kWarpSize && x * y <= (bounds ? bounds->max_threads : kMaxBlockThreads) && x * y % kWarpSize == 0 &&
        !is_contained(shapes, shape))
      shapes.push_back(shape);
  };
  if (kernel.read.block[1]) {
    for (const auto& [x, y] :
         {std::pair{32, 32}, {16, 16}, {32, 16}, {32, 8}, {32, 4}, {8, 8}, {16, 8}, {16, 4}, {64, 4}, {32, 2}})
      add(x, y);
    return shapes;
  }
  if (bounds) add(bounds->max_threads, 1);
  for (ObjectId id = 0; id < kernel.objects.size(); ++id) {
    const Object& object = kernel.objects[id];
    if (object.kind == Object::Kind::Shared && *object.size / object.element_size > kWarpSize)
      add(*object.size / object.element_size, 1);
  }
  for (const unsigned x : {256, 128, 512, 1024, 64, 32}) add(x, 1);
  return shapes;
}

std::optional<std::string> condition_against(Model& model, const Doubt& doubt) {
  if (!doubt.remedy.is_true() && !doubt.remedy.is_false()) return spell(model.terms, doubt.remedy);
  const std::vector<AtomId> inputs = inputs_of(model, doubt);
  const Launch& launch = model.launch;
  std::vector<Polynomial> extents;
  for (const AtomId atom : inputs) {
    if (launch.arguments().contains(atom)) extents.push_back(Polynomial::of(atom));
  }
  const size_t arguments = extents.size();
  for (unsigned d = 0; d < 2; ++d)
    extents.insert(extents.end(),
                   {launch.block_size[d], launch.grid_size[d], launch.block_size[d] * launch.grid_size[d]});
  for (const Int tile : {16, 32, 64, 128}) extents.push_back(launch.grid_size[0] * tile);
  for (size_t i = 0; i < arguments; ++i) {
    const Polynomial extent = extents[i];
    extents.insert(extents.end(), {extent * 4, extent * 16});
    for (size_t j = 0; j < i; ++j) extents.push_back(extents[i] * extents[j]);
  }
  std::vector<Formula> guesses;
  guesses.reserve(arguments);
  const AtomSet strides = untested_strides(model, doubt);
  for (size_t i = 0; i < arguments; ++i) guesses.push_back(less(0, extents[i]));
  // Columns that the caller chose, within a row.
  for (size_t i = 0; i < arguments; ++i) {
    std::vector<Formula> columns;
    for (const AtomId column : strides) {
      if (!extents[i].contains(column) && can_spell(model.terms, column))
        columns.push_back(at_most(0, Polynomial::of(column)) && less(Polynomial::of(column), extents[i]));
    }
    if (!columns.empty()) guesses.push_back(Formula::all(columns));
  }
  for (const AtomId stride : strides) {
    for (const Polynomial& extent : extents) {
      if (!extent.contains(stride) && can_spell(model.terms, stride))
        guesses.push_back(at_most(extent, Polynomial::of(stride)));
    }
  }
  for (const Int unit : {2, 4, 8, 16, 32}) {
    for (size_t i = 0; i < arguments; ++i)
      guesses.push_back(equal(model.terms.divide(extents[i], unit, Rounding::TowardsZero).second, 0));
  }
  // A guess under which the access is never made, or always traps, is no remedy.
  Query at_access{model.facts.relevant(model.facts.at(*doubt.at), to_vector(doubt.subject), true)};
  model.facts.add_definitions(at_access.facts);
  for (const Formula& guess : ArrayRef(guesses).take_front(kMaxGuesses)) {
    std::vector<Formula> added{guess};
    for (size_t i = 0; i < arguments; ++i) added.push_back(at_most(0, extents[i]));
    model.facts.add_definitions(added);
    Query query = doubt.query;
    append_range(query.facts, added);
    Query reached = at_access;
    append_range(reached.facts, added);
    if (model.solver.refutes(query, Effort::Quick) && !model.solver.refutes(reached, Effort::Quick))
      return spell(model.terms, guess);
  }
  return std::nullopt;
}

}  // namespace oxide::prover
