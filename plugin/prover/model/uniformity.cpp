#include "prover/model/uniformity.hpp"

#include <llvm/IR/IntrinsicInst.h>

#include "ir/assembly.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;
using ir::Op;

constexpr Spread kBetweenBlocks = kWithinGrid & ~kWithinBlock;

const Value* without_bitcasts(const Value* value) {
  while (const auto* cast = dyn_cast<BitCastInst>(value)) value = cast->getOperand(0);
  return value;
}

bool is_commutative(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  if (!call) return instruction.isCommutative();
  const StringRef name = call->getCalledOperand()->getName();
  return call->arg_size() == 2 &&
         (call->isCommutative() || name.starts_with("__nv_fmax") || name.starts_with("__nv_fmin"));
}

/// The lane bits within which a shuffle moves values, if its last operand is the usual encoding of a width.
std::optional<Spread> shuffle_width(const CallBase& shuffle) {
  const auto* control = dyn_cast<ConstantInt>(shuffle.getArgOperand(3));
  if (!control || (control->getZExtValue() & kWithinWarp) != kWithinWarp) return std::nullopt;
  const Spread within = ~(control->getZExtValue() >> 8) & kWithinWarp;
  return is_power_of_two(within + 1) ? std::optional(within) : std::nullopt;
}

}  // namespace

Uniformity::Uniformity(Model& model, Lanes& lanes)
    : model_(model), lanes_(lanes), branches_(model.kernel.control.blocks().size()) {
  solve();
}

void Uniformity::settle_branch(Block block, Spread scope) {
  settled_[block] |= scope;
  values_.clear();
  std::ranges::fill(branches_, 0);
  solve();
}

void Uniformity::solve() {
  for (bool changed = true; changed;) {
    changed = false;
    atoms_.clear();
    for (const Block block : model_.kernel.control.blocks()) {
      for (const Instruction& instruction : *block) {
        if (instruction.getType()->isVoidTy()) continue;
        const Spread found = transfer(instruction);
        changed |= (of(instruction) | found) != of(instruction);
        values_[&instruction] |= found;
      }
      Spread& branch = branches_[model_.kernel.control.index(block)];
      const Spread before = branch;
      branch |= transfer_branch(block);
      changed |= branch != before;
    }
  }
}

Spread Uniformity::of(const Value& value) const {
  return isa<UndefValue>(value) && !value.getType()->isAggregateType() && !value.getType()->isVectorTy()
             ? kWithinGrid
             : values_.lookup(&value);
}

Spread Uniformity::of_operands(const User& user) const {
  Spread spread = 0;
  for (const Value* operand : user.operand_values()) spread |= of(*operand);
  return spread;
}

Spread Uniformity::of_branches(const BlockList& blocks) const {
  Spread spread = 0;
  for (const Block block : blocks) spread |= of_branch(block);
  return spread;
}

Spread Uniformity::of_exit(const Loop& loop) {
  const auto [known, is_new] = exit_controllers_.try_emplace(&loop);
  if (is_new) known->second = model_.kernel.control.exit_controllers(loop);
  return of_branches(known->second);
}

Spread Uniformity::transfer_branch(Block block) {
  if (succ_size(block) < 2) return 0;
  Spread found = 0;
  for (const Block next : successors(block))
    found |= spread(model_.values.edge(block, next), model_.kernel.control.loop(block));
  const Spread settled = settled_.lookup(block);
  return (found & settled) != 0 ? kWithinGrid & ~settled : found;
}

Spread Uniformity::spread(ArrayRef<AtomId> atoms, Place place) {
  Spread found = 0;
  for (const AtomId atom : atoms) found |= spread(atom, place);
  return found;
}

Spread Uniformity::spread(const Formula& condition, Place place) {
  if (!condition.is_literal()) {
    Spread found = 0;
    for (const Formula& part : condition.parts()) found |= spread(part, place);
    return found;
  }
  if (!lanes_.is_listable(condition.atoms())) return spread(condition.atoms(), place);
  const auto [known, is_new] = listed_literals_.try_emplace({condition.kind(), condition.polynomial()});
  if (is_new) known->second = lanes_.spread(condition);
  return known->second;
}

Spread Uniformity::spread(AtomId id, Place place) {
  if (const auto known = atoms_.find({id, place}); known != atoms_.end()) return known->second;
  const Atom& atom = model_.terms[id];
  Spread found = 0;
  if (lanes_.is_listable(id)) {
    const auto [known, is_new] = listed_atoms_.try_emplace(id);
    if (is_new) known->second = lanes_.spread(Polynomial::of(id));
    found = known->second;
  } else if (atom.kind == AtomKind::ThreadIndex || atom.kind == AtomKind::BlockIndex) {
    found = atom.kind == AtomKind::ThreadIndex ? kWithinBlock : kBetweenBlocks;
  } else if (atom.kind == AtomKind::Opaque) {
    found = atom.origin ? of(*atom.origin) : kWithinGrid;
  } else {
    for (const Polynomial& operand : atom.operands) found |= spread(operand.atoms(), place);
    found |= spread(atom.condition, place);
  }
  for (const Loop* loop = model_.kernel.control.loop_of(atom.origin); place && loop && !loop->contains(*place);
       loop = loop->getParentLoop()) {
    found |= of_exit(*loop);
  }
  // An opaque value's own instruction may not have been reached yet in this pass.
  return atom.kind == AtomKind::Opaque ? found : atoms_[{id, place}] = found;
}

Spread Uniformity::transfer(const Instruction& instruction) {
  const Loop* place = model_.kernel.control.loop(instruction.getParent());
  const auto is_settled_elsewhere = [&](AtomId root) {
    return model_.terms[root].origin != &instruction &&
           (model_.terms[root].kind != AtomKind::Opaque || model_.terms[root].origin);
  };
  const bool may_cancel = cancelled_by_butterfly(instruction) != 0;
  if (const Formula* known = model_.values.known_truth(instruction);
      known && model_.terms.all_roots(known->atoms(), is_settled_elsewhere))
    return spread(*known, place);
  if (const Integer* known = model_.values.known_integer(instruction);
      known && !may_cancel && model_.terms.all_roots(known->value.atoms(), is_settled_elsewhere)) {
    return spread(known->value.atoms(), place);
  }
  if (const auto* phi = dyn_cast<PHINode>(&instruction)) return of_phi(*phi);
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) return of_load(*load);
  if (instruction.isAtomic() || isa<FreezeInst, VAArgInst>(instruction)) return kWithinGrid;
  const auto* call = dyn_cast<CallBase>(&instruction);
  return (call ? of_call(*call) : of_operands(instruction)) & ~cancelled_by_butterfly(instruction);
}

Spread Uniformity::of_phi(const PHINode& phi) {
  const Control& control = model_.kernel.control;
  const Block block = phi.getParent();
  Spread found = of_operands(phi);
  if (control.loop(block) && control.loop(block)->getHeader() == block) return found;
  for (const Block from : phi.blocks()) {
    for (const Loop* loop = control.loop(from); loop && !loop->contains(block); loop = loop->getParentLoop())
      found |= of_exit(*loop);
  }
  if (all_equal(phi.incoming_values())) return found;
  const auto [known, is_new] = edge_controllers_.try_emplace(block);
  if (is_new) known->second = control.edge_controllers(block);
  return found | of_branches(known->second);
}

Spread Uniformity::of_load(const LoadInst& load) const {
  Spread found = of(*load.getPointerOperand());
  for (const ObjectId id : model_.kernel.objects.origins(*load.getPointerOperand())) {
    const Object& object = model_.kernel.objects[id];
    if (!object.is_written && object.kind != Object::Kind::Guarded) continue;
    const bool is_raced = model_.written_on_trust.contains(id) || model_.written_on_trust.contains(Objects::kUnknown);
    const bool is_checked = (object.is_shared() || object.is_global()) && !is_raced && !load.isAtomic() &&
                            !ir::is_trusted(load) && !ir::may_be_stale(load);
    found |= !is_checked ? kWithinGrid : object.is_shared() ? kBetweenBlocks : 0;
  }
  return found;
}

Spread Uniformity::of_call(const CallBase& call) {
  const ir::Operation operation = model_.kernel.operation(call);
  switch (operation.op) {
    case Op::Pure:
    case Op::Guarded:
      return of_operands(call);
    case Op::ThreadIndex:
      return spread(model_.launch.thread_index[operation.dimension].atoms(), std::nullopt);
    case Op::LaneIndex:
      return kWithinWarp;
    case Op::BlockIndex:
      return model_.launch.block_index[operation.dimension].is_zero() ? 0 : kBetweenBlocks;
    case Op::ClusterRank:
    case Op::BlockVote:
      return kBetweenBlocks;
    case Op::BlockSize:
    case Op::GridSize:
    case Op::ClusterSize:
    case Op::DynamicSharedBytes:
      return 0;
    case Op::Shuffle:
      return of_shuffle(call);
    case Op::Vote:
    case Op::WarpReduce: {
      const auto group = lanes_.mask(call).group;
      if (!group) return kWithinGrid;
      const Spread operands = operation.op == Op::Vote ? of(*call.getArgOperand(1)) : of_operands(call);
      return (operands | (model_.launch.has_whole_warps() ? kWithinWarp : kWithinBlock)) & ~*group;
    }
    default:
      return kWithinGrid;
  }
}

Spread Uniformity::of_shuffle(const CallBase& call) {
  const auto group = lanes_.mask(call).group;
  if (!group || call.getType()->isStructTy()) return kWithinGrid;
  const Spread value = of(*call.getArgOperand(1));
  const ir::Variant variant = model_.kernel.operation(call).variant;
  const auto width = shuffle_width(call);
  const auto* distance = dyn_cast<ConstantInt>(call.getArgOperand(2));
  const bool is_from_first_lane = variant == ir::Variant::Index && distance && distance->isZero();
  if (!model_.launch.has_whole_warps() && !is_from_first_lane) return kWithinGrid;
  if (variant == ir::Variant::Butterfly && width && distance && distance->getValue().ule(std::min(*group, *width)))
    return value;
  // A lane outside the mask gives an undefined value.
  if (*group != kWithinWarp && (!width || *width > *group || variant != ir::Variant::Index)) return kWithinGrid;
  if ((value & kWithinWarp) == 0) return value;
  if (variant == ir::Variant::Index && width) return (value & ~*width) | of(*call.getArgOperand(2));
  return of_operands(call) | kWithinWarp;
}

/// `v + shuffle_xor(v, bit)` is the same in the two lanes that traded values.
Spread Uniformity::cancelled_by_butterfly(const Instruction& instruction) {
  if (instruction.getNumOperands() < 2 || isa<CmpInst>(instruction) || !is_commutative(instruction)) return 0;
  for (unsigned side = 0; side < 2; ++side) {
    const auto* shuffle = dyn_cast<CallBase>(without_bitcasts(instruction.getOperand(side)));
    const Value* own = without_bitcasts(instruction.getOperand(1 - side));
    if (!shuffle || model_.kernel.operation(*shuffle).variant != ir::Variant::Butterfly ||
        without_bitcasts(shuffle->getArgOperand(1)) != own)
      continue;
    // A product may be fused into the sum, and so be rounded in one lane but not in the other.
    if (instruction.getOpcode() == Instruction::FAdd && Operator::getOpcode(own) == Instruction::FMul) continue;
    const auto* bit = dyn_cast<ConstantInt>(shuffle->getArgOperand(2));
    const auto group = lanes_.mask(*shuffle).group;
    const auto width = shuffle_width(*shuffle);
    if (bit && group && width && model_.launch.has_whole_warps() && bit->getValue().isPowerOf2() &&
        bit->getValue().ule(std::min(*group, *width)))
      return bit->getZExtValue();
  }
  return 0;
}

}  // namespace oxide::prover
