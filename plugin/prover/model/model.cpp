#include "prover/model/model.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Regex.h>

namespace oxide::prover {
namespace {

using namespace llvm;
using ir::Op;
using Mode = Access::Mode;

constexpr unsigned kBarrierBytes = 8;
constexpr unsigned kTensorTileAlignment = 128;

bool follows_trap(const Kernel& kernel, const Instruction& end) {
  return any_of(*end.getParent(), [&](const Instruction& earlier) { return kernel.operation(earlier).op == Op::Trap; });
}

Access barrier_access(const CallBase& call) {
  return {.at = &call, .mode = Mode::Atomic, .bytes = kBarrierBytes, .writes = true, .scope = kWithinCluster};
}

/// The engine moves the box that the descriptor was built with, whatever type a cast has given it.
bool moves_own_box(const manifest::Region& region, const Polynomial& bytes, const Access& tensor) {
  Int own_bytes = region.element_size;
  for (const auto [dimension, extent] : enumerate(region.box)) {
    own_bytes *= extent;
    if (dimension < tensor.box.size() && tensor.box[dimension].second != extent) return false;
  }
  return !region.box.empty() && bytes == own_bytes;
}

/// How many bytes a libdevice function such as `sincos` or `frexp` writes through a pointer.
unsigned result_bytes(StringRef name) {
  return name == "__nv_sincos" || name == "__nv_sincospi" || name == "__nv_modf" ? 8 : 4;
}

}  // namespace

Spread atomic_scope(const Instruction& access) {
  const SyncScope::ID scope = getAtomicSyncScopeID(&access).value_or(SyncScope::System);
  if (scope == SyncScope::SingleThread) return kSameThread;
  const StringRef name = access.getContext().getSyncScopeName(scope).value_or("");
  return name == "block" ? kWithinBlock : name == "cluster" ? kWithinCluster : kWithinGrid;
}

Model::Model(const Kernel& kernel, const Hypotheses& hypotheses, Resources& resources)
    : kernel(kernel),
      hypotheses(hypotheses),
      launch(kernel, hypotheses, terms),
      solver(terms, resources),
      facts(kernel.control, terms, solver),
      assumptions(this->hypotheses, launch, terms, facts),
      values(kernel, this->hypotheses, terms, launch, facts, assumptions) {
  for (const std::string& condition : kernel.task.kernel.contract.expects)
    facts.add_everywhere(launch.parse(condition));
  for (const Premise& premise : hypotheses.premises) facts.add_everywhere(launch.parse(premise.condition));
  const Control& control = kernel.control;
  std::vector<const Fact*> after(control.blocks().size());
  for (const Block block : control.blocks()) {
    const Block top = control.dominator(block);
    const Fact*& known = after[control.index(block)];
    if (top) known = facts.extend(after[control.index(top)], values.reached(block), Fact::Kind::Branch);
    read_block(block, known);
  }
}

bool Model::comes_from_memory(const Polynomial& value) const {
  AtomSet atoms;
  terms.close(value.atoms(), atoms);
  return any_of(atoms, [&](AtomId id) {
    const Atom& atom = terms[id];
    if (atom.kind == AtomKind::Function) return atom.is_callers_data;
    if (atom.kind != AtomKind::Opaque || !atom.origin) return false;
    SmallVector<const Value*> work{atom.origin};
    SmallPtrSet<const Value*, 16> seen;
    while (!work.empty()) {
      const auto* source = dyn_cast<Instruction>(work.pop_back_val());
      if (!source || !seen.insert(source).second) continue;
      if (isa<AtomicRMWInst, AtomicCmpXchgInst>(source)) return true;
      if (isa<LoadInst>(source) &&
          kernel.objects.origins(*source->getOperand(0)) != SmallVector<ObjectId>{Objects::kParameters})
        return true;
      append_range(work, source->operand_values());
    }
    return false;
  });
}

void Model::doubt(const Instruction& at, std::string claim, std::string missing) {
  if (ir::is_trusted(at) || solver.refutes(facts.counterexample(facts.at(at), false), Effort::Quick)) return;
  doubts.push_back({.at = &at, .claim = std::move(claim), .missing = std::move(missing)});
}

Polynomial Model::unsigned_operand(const CallBase& call, unsigned position) {
  return values.exact(*call.getArgOperand(position), false, facts.at(call)).value;
}

void Model::read_block(Block block, const Fact*& known) {
  for (const Instruction& instruction : *block) {
    facts.set_before(instruction, known);
    const auto size_of = [&](const Value& value) { return Int{kernel.layout().getTypeStoreSize(value.getType())}; };
    const auto simple = [&](Mode mode, const Value& value, Align alignment, bool writes) {
      return Access{.at = &instruction,
                    .mode = instruction.isAtomic() ? Mode::Atomic : mode,
                    .bytes = size_of(value),
                    .alignment = alignment.value(),
                    .writes = writes,
                    .scope = atomic_scope(instruction)};
    };
    if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
      add_access(*load->getPointerOperand(), simple(Mode::Read, *load, load->getAlign(), false));
    } else if (const auto* store = dyn_cast<StoreInst>(&instruction)) {
      add_access(*store->getPointerOperand(), simple(Mode::Write, *store->getValueOperand(), store->getAlign(), true));
    } else if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
      add_access(*update->getPointerOperand(), simple(Mode::Atomic, *update, update->getAlign(), true));
    } else if (const auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
      add_access(*swap->getPointerOperand(), simple(Mode::Atomic, *swap->getNewValOperand(), swap->getAlign(), true));
    } else if (const auto* call = dyn_cast<CallBase>(&instruction)) {
      read_call(*call, known);
    } else if (isa<UnreachableInst>(instruction) && !kernel.is_plain() && !follows_trap(kernel, instruction)) {
      doubt(instruction, "this point is never reached", "a function may end here without returning a value");
    } else if (isa<VAArgInst>(instruction)) {
      doubt(instruction, "this argument exists", "variable arguments are not followed");
    }
  }
  for (const Block next : successors(block)) values.edge(block, next);
}

void Model::add_access(const Value& pointer, Access access) {
  const bool is_trusted = ir::is_trusted(*access.at);
  // Plain CUDA's buffers are large enough, so a read of one that nobody writes raises no question.
  const auto is_harmless = [&](ObjectId id) { return !kernel.objects[id].is_written && !kernel.objects[id].size; };
  if (is_trusted && access.writes && (!isa<CallBase>(access.at) || isa<MemIntrinsic>(access.at)))
    written_on_trust.insert_range(kernel.objects.origins(pointer));
  if (is_trusted || (kernel.is_plain() && !access.writes && all_of(kernel.objects.origins(pointer), is_harmless)))
    return;
  for (const Target& target : values.pointer(pointer)) {
    access.target = target;
    accesses.push_back(access);
  }
}

void Model::add_shared_access(const Value& pointer, Access access) {
  const Instruction& at = *access.at;
  const size_t first = accesses.size();
  add_access(pointer, std::move(access));
  const auto is_elsewhere = [&](const Access& added) {
    const Object& object = kernel.objects[added.target.object];
    return added.target.owner || (!object.is_shared() && object.kind != Object::Kind::Guarded);
  };
  if (none_of(drop_begin(accesses, first), is_elsewhere)) return;
  accesses.resize(first);
  doubt(at, "this operand lies in the block's own shared memory", "");
}

void Model::read_call(const CallBase& call, const Fact*& known) {
  const Site site = facts.at(call);
  const auto operand = [&](unsigned position) -> const Value& { return *call.getArgOperand(position); };
  const auto touch = [&](bool writes, const Polynomial& bytes, std::optional<unsigned> queue = {},
                         std::uint64_t alignment = 1) {
    return Access{.at = &call,
                  .mode = writes ? Mode::Write : Mode::Read,
                  .bytes = bytes,
                  .alignment = alignment,
                  .writes = writes,
                  .queue = queue};
  };
  if (const Probe probe = probe_of(call); probe != Probe::None) {
    if (probe != Probe::Subscript || ir::is_trusted(call)) return;
    const Polynomial index = values.exact(operand(0), true, site).value;
    conditions.emplace_back(&call, at_most(0, index) && less(index, unsigned_operand(call, 1)));
    return;
  }
  if (const auto* fill = dyn_cast<MemIntrinsic>(&call)) {
    const Polynomial bytes = unsigned_operand(call, 2);
    if (const auto* copy = dyn_cast<MemTransferInst>(fill))
      add_access(operand(1), touch(false, bytes, {}, copy->getSourceAlign().valueOrOne().value()));
    add_access(operand(0), touch(true, bytes, {}, fill->getDestAlign().valueOrOne().value()));
    return;
  }
  const ir::Operation operation = kernel.operation(call);
  switch (operation.op) {
    case Op::Unknown:
      return read_unknown_call(call);
    case Op::Arbitrary:
      if (!kernel.is_plain() && call.getCalledOperand()->getName() == "vprintf") read_printf(call);
      return;
    case Op::Assume:
      if (kernel.is_plain() || ir::is_trusted(call))
        known = facts.extend(known, values.truth(operand(0)), Fact::Kind::Assumed);
      return;
    case Op::Check:
      known = facts.extend(known, values.truth(operand(0)), Fact::Kind::Assumed);
      return;
    case Op::CheckBounds:
      conditions.emplace_back(&call, values.pass_bounds_check(operand(0), operand(1), site));
      known = facts.extend(known, conditions.back().second, Fact::Kind::Check);
      return;
    case Op::Aligned: {
      Access access = touch(false, 0, {}, unsigned_operand(call, 1).as_constant().value_or(1));
      access.is_notional = true;
      return add_access(operand(0), access);
    }
    case Op::Reads:
    case Op::Writes:
      return add_shared_access(operand(0), touch(operation.op == Op::Writes, unsigned_operand(call, 1)));
    case Op::AsyncReads: {
      const auto queue = unsigned_operand(call, 0).as_constant().value_or(Access::kForever);
      return add_shared_access(operand(1), touch(false, unsigned_operand(call, 2), queue));
    }
    case Op::Released: {
      Access access = touch(true, Int{kernel.objects[values.pointer(operand(0)).front().object].size.value_or(0)});
      access.is_notional = true;
      return add_shared_access(operand(0), access);
    }
    case Op::CopyAsync:
      add_access(operand(1), touch(false, call.arg_size() > 2 ? unsigned_operand(call, 2) : operation.bytes,
                                   ir::kCopyQueue, operation.bytes));
      return add_shared_access(operand(0), touch(true, operation.bytes, ir::kCopyQueue, operation.bytes));
    case Op::TmaLoad:
    case Op::TmaStore:
      read_tensor_copy(call, operation.op == Op::TmaLoad);
      break;
    case Op::MbarrierInit:
    case Op::MbarrierInval:
      add_shared_access(operand(0), touch(true, kBarrierBytes));
      break;
    case Op::MbarrierArrive:
    case Op::MbarrierArriveExpectTx:
    case Op::MbarrierWait:
    case Op::MbarrierWaitParity:
      add_shared_access(operand(0), barrier_access(call));
      break;
    case Op::MbarrierArriveRemote:
      return doubt(call, "this arrival at another block's barrier is in step with it", "");
    default:
      break;
  }

  const bool is_protocol = operation.op == Op::AsyncCommit || operation.op == Op::AsyncWait ||
                           operation.op == Op::Reserves || operation.op == Op::Uniform ||
                           operation.op == Op::Sequenced ||
                           (operation.op >= Op::CopyAsyncCommit && operation.op != Op::MapSharedRank);
  if (ir::is_collective(operation.op) || is_protocol) synchronisations.push_back(&call);
}

void Model::read_tensor_copy(const CallBase& call, bool loads) {
  Access tile{.at = &call,
              .mode = loads ? Mode::Write : Mode::Read,
              .bytes = unsigned_operand(call, 1),
              .alignment = kTensorTileAlignment,
              .writes = loads,
              .queue = loads ? Access::kUntilBarrier : ir::kBulkQueue};
  if (loads && !ir::is_trusted(call)) tile.completion = values.pointer(*call.getArgOperand(3)).front();
  const size_t first = accesses.size();
  add_shared_access(*call.getArgOperand(0), tile);
  if (loads) add_shared_access(*call.getArgOperand(3), barrier_access(call));
  if (loads && !ir::is_trusted(call) && !unsigned_operand(call, 4).is_zero()) {
    const Polynomial any_block =
        Polynomial::of(terms.add({.range = {0, terms.range(launch.cluster_blocks()).high - 1}}));
    for (Access& access : drop_begin(accesses, first)) access.target.owner = any_block;
  }

  // Waiting may end only the read of the tile, so the tensor counts as in use for the rest of the kernel.
  Access tensor{.at = &call,
                .mode = loads ? Mode::Read : Mode::Write,
                .writes = !loads,
                .queue = Access::kForever,
                .is_tensor = true,
                .is_notional = true};
  constexpr unsigned kMaxRank = 5;
  for (unsigned d = 0; d < kMaxRank && !loads; ++d) {
    tensor.box.emplace_back(values.exact(*call.getArgOperand(3 + d), true, facts.at(call)).value,
                            unsigned_operand(call, 3 + kMaxRank + d));
  }
  for (const Target& descriptor : values.pointer(*call.getArgOperand(2))) {
    const auto offset = descriptor.object == Objects::kParameters ? descriptor.offset.as_constant() : std::nullopt;
    tensor.target = {descriptor.when, offset ? kernel.objects.region_at(*offset) : Objects::kUnknown};
    const manifest::Region* region = kernel.objects[tensor.target.object].region;
    // Trust covers the copy, but not where its descriptor came from.
    if (!region || !moves_own_box(*region, tile.bytes, tensor)) {
      doubts.push_back({.at = &call,
                        .claim = "this descriptor is one of the kernel's parameters",
                        .missing = "pass it on by reference, and as its own type"});
      continue;
    }
    if (!ir::is_trusted(call)) accesses.push_back(tensor);
  }
}

void Model::read_unknown_call(const CallBase& call) {
  const StringRef name = call.getCalledOperand()->getName();
  const bool is_libdevice = name.starts_with("__nv_") && !name.starts_with("__nv_nan");
  if (!is_libdevice && !call.hasFnAttr("oxide-readonly")) {
    const auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand());
    if (!assembly || Regex("(^|[^[:alnum:]_.])(st|atom|red)\\.").match(assembly->getAsmString()))
      written_on_trust.insert(Objects::kUnknown);
    const std::string what = ir::describe(call);
    return doubt(call,
                 call.isInlineAsm()         ? "the instruction '" + what + "' is safe"
                 : call.getCalledFunction() ? "the call to '" + what + "' is safe"
                                            : "this call through a pointer is safe",
                 call.isInlineAsm() || name.starts_with("llvm.") ? "the prover has no model of it"
                                                                 : "the prover cannot see the function's body");
  }
  for (const Value* operand : call.args()) {
    if (!operand->getType()->isPointerTy()) continue;
    if (ir::is_trusted(call)) continue;
    if (is_libdevice) {
      add_access(*operand, {.at = &call, .mode = Mode::Write, .bytes = result_bytes(name), .writes = true});
      continue;
    }
    for (const Target& target : values.pointer(*operand)) {
      accesses.push_back(
          {.at = &call, .target = {target.when, target.object}, .bytes = power_of_two(62), .is_notional = true});
    }
  }
}

/// Clang packs the arguments of `printf` into a local, with one store for each just before the call.
void Model::read_printf(const CallBase& call) {
  StringRef format;
  if (!getConstantStringInfo(call.getArgOperand(0), format))
    return doubt(call, "this format is safe", "it is not a constant string");
  const auto* packed = dyn_cast<AllocaInst>(call.getArgOperand(1));
  SmallVector<const Value*> arguments;
  for (const Instruction* earlier = call.getPrevNode();
       packed && earlier && !is_contained(earlier->operand_values(), call.getCalledOperand());
       earlier = earlier->getPrevNode()) {
    if (isa<StoreInst>(earlier) && getUnderlyingObject(earlier->getOperand(1)) == packed)
      arguments.push_back(earlier->getOperand(0));
  }
  const auto is_text = [&](const Target& target) {
    const Object& object = kernel.objects[target.object];
    StringRef text;
    return object.kind == Object::Kind::Global && target.offset.is_zero() &&
           getConstantStringInfo(object.value, text, false) && text.contains('\0');
  };
  const auto* layout = packed ? dyn_cast<StructType>(packed->getAllocatedType()) : nullptr;
  bool is_aligned = layout && layout->hasName() && layout->getName().starts_with("printf_args");
  while (format.contains('%')) {
    const StringRef conversion = format.split('%').second;
    const size_t letter = conversion.find_first_not_of("-+ #0123456789.hlzjt");
    format = conversion.substr(letter).substr(1);
    if (letter == StringRef::npos || conversion[letter] == '%') continue;
    const Value* argument = arguments.empty() ? nullptr : arguments.pop_back_val();
    if (!argument) return doubt(call, "each conversion of this format has an argument", "");
    if (conversion[letter] == 's' &&
        (!is_aligned || !argument->getType()->isPointerTy() || !all_of(values.pointer(*argument), is_text))) {
      return doubt(call, "the text that '%s' prints ends within its object", "pass a string literal");
    }
    // An argument of the wrong width shifts all that follow.
    const bool is_wide = StringRef("aAeEfFgGps").contains(conversion[letter]) ||
                         conversion.take_front(letter).find_first_of("lzjt") != StringRef::npos;
    is_aligned &= conversion[letter] != '*' && is_wide == (kernel.layout().getTypeStoreSize(argument->getType()) == 8);
  }
}

}  // namespace oxide::prover
