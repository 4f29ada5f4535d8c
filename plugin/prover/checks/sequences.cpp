#include "prover/checks/sequences.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ConstantFolding.h>

namespace oxide::prover {
namespace {

using namespace llvm;
using ir::Op;

constexpr unsigned kWarpgroupSize = 128;
constexpr unsigned kTensorMemoryColumns = 512;
constexpr unsigned kMaxThreadRegisters = 256;
/// A multiprocessor's registers, for each lane of one of its four schedulers.
constexpr unsigned kLaneRegisters = 512;
constexpr unsigned kSchedulers = 4;
constexpr unsigned kRegisterUnit = 8;

/// What a thread's earlier events allow.
struct History {
  std::optional<Int> registers;
  bool has_met_warpgroup = true;
  Int columns = kTensorMemoryColumns;
  bool is_refused = false;

  auto operator<=>(const History&) const = default;
};

/// The values that are the same constant on all the paths so far with one history.
using Constants = DenseMap<const Value*, Constant*>;

class SequenceCheck {
 public:
  SequenceCheck(Model& model, const Lanes& lanes, const Barriers& barriers, const Phases& phases)
      : model_(model), lanes_(lanes), barriers_(barriers), phases_(phases) {}

  /// No event parts a warpgroup, so the first thread of each stands for it.
  void run() {
    if (none_of(model_.synchronisations, [&](const CallBase* call) { return op(*call) == Op::Sequenced; })) return;
    for (unsigned thread = 0; thread < std::max(model_.launch.listed_threads(), 1U); thread += kWarpgroupSize)
      follow(thread);
  }

 private:
  Op op(const Value& value) const { return model_.kernel.operation(value).op; }
  Int operand(const CallBase& call, unsigned position) const {
    return model_.values.integer(*call.getArgOperand(position)).value.as_constant().value_or(0);
  }

  /// As ptxas chooses them: all that the launch bounds allow, but no more than an increase leaves useful.
  std::optional<Int> registers_at_entry() const {
    const manifest::Kernel& kernel = model_.kernel.task.kernel;
    if (!kernel.launch_bounds || !kernel.launch_bounds->min_blocks) return std::nullopt;
    const auto& block = kernel.contract.block;
    const unsigned threads = block ? (*block)[0] * (*block)[1] * (*block)[2] : kernel.launch_bounds->max_threads;
    const std::uint64_t warps = divideCeil(threads, kWarpSize) * std::uint64_t{*kernel.launch_bounds->min_blocks};
    const Int allowed = std::min<Int>(
        kMaxThreadRegisters,
        alignDown(kLaneRegisters / std::max<std::uint64_t>(divideCeil(warps, kSchedulers), 1), kRegisterUnit));
    Int most = 0;
    bool is_raised = false;
    for (const CallBase* call : model_.synchronisations) {
      if (op(*call) != Op::Sequenced || operand(*call, 0) < ir::kRaisesRegisters) continue;
      most = std::max(most, operand(*call, 1));
      is_raised |= operand(*call, 0) == ir::kRaisesRegisters;
    }
    return is_raised ? std::min(allowed, most) : allowed;
  }

  bool gathers_warpgroup(const CallBase& call) const {
    const PhaseStep step = phases_.lookup(&call);
    return barriers_.scopes.lookup(&call) >= kWarpgroupSize - 1 || op(call) == Op::NamedBarrierSync ||
           (step.is_wait && step.is_for_all);
  }

  void require(bool holds, const CallBase& call, std::string claim, std::string missing) {
    if (holds || ir::is_trusted(call) || !reported_.insert(&call).second) return;
    model_.doubts.push_back({.lacks_shape = model_.launch.listed_threads() == 0,
                             .at = &call,
                             .claim = std::move(claim),
                             .missing = std::move(missing)});
  }

  void change_registers(const CallBase& call, History& history, bool raises) {
    const Int wanted = operand(call, 1);
    const Int held = history.registers.value_or(wanted);
    require(raises ? wanted >= held : wanted <= held, call,
            raises ? "this is an increase of registers" : "this is a decrease of registers",
            "a thread may have " + to_string(held) + " here");
    require(history.has_met_warpgroup, call, "the whole warpgroup has finished its last change of registers",
            "put a barrier between the two");
    history.registers = wanted;
    history.has_met_warpgroup = false;
  }

  void record(const CallBase& call, History& history) {
    history.has_met_warpgroup |= gathers_warpgroup(call);
    if (op(call) != Op::Sequenced) return;
    switch (operand(call, 0)) {
      case ir::kAsksToCancel:
        return require(!history.is_refused, call, "the block asks no more after a refusal",
                       "keep one clc::Response for the whole kernel");
      case ir::kIsRefused:
        history.is_refused = true;
        return;
      case ir::kAllocatesColumns:
        require(operand(call, 1) <= history.columns, call,
                "this allocation of tensor memory is no larger than the last",
                "that may have had " + to_string(history.columns) + " columns");
        history.columns = operand(call, 1);
        return;
      default:
        return change_registers(call, history, operand(call, 0) == ir::kRaisesRegisters);
    }
  }

  static Constant* constant(const Value* value, const Constants& known) {
    return isa<ConstantInt>(value) ? const_cast<Constant*>(cast<Constant>(value)) : known.lookup(value);
  }

  static void remember(const Value& value, Constant* result, Constants& known) {
    if (isa_and_nonnull<ConstantInt>(result)) {
      known[&value] = result;
    } else {
      known.erase(&value);
    }
  }

  void evaluate(const Instruction& instruction, Constants& known) const {
    if (!isa<BinaryOperator, CastInst, ICmpInst, SelectInst>(instruction)) return;
    const auto operands =
        map_to_vector(instruction.operand_values(), [&](const Value* value) { return constant(value, known); });
    remember(instruction,
             is_contained(operands, nullptr) ? nullptr
                                             : ConstantFoldInstOperands(&instruction, operands, model_.kernel.layout()),
             known);
  }

  bool may_take(Block from, Block to, const Constants& known, unsigned thread) const {
    const Instruction* branch = from->getTerminator();
    const auto* tested =
        succ_size(from) > 1 ? cast_or_null<ConstantInt>(constant(branch->getOperand(0), known)) : nullptr;
    if (tested) {
      const auto* choice = dyn_cast<SwitchInst>(branch);
      return to == (choice ? choice->findCaseValue(tested)->getCaseSuccessor()
                           : branch->getSuccessor(tested->isZero() ? 1 : 0));
    }
    return model_.launch.listed_threads() == 0 || lanes_.in_thread(model_.values.edge(from, to), thread) != false;
  }

  /// Propagates constants apart for each history, so that a flag which an event sets decides the branches on it.
  void follow(unsigned thread) {
    using Point = std::pair<unsigned, History>;
    const Control& control = model_.kernel.control;
    const Point start{0, {registers_at_entry()}};
    std::map<Point, Constants> reached{{start, Constants()}};
    for (std::set<Point> work{start}; !work.empty();) {
      auto [index, history] = work.extract(work.begin()).value();
      Constants known = reached[{index, history}];
      const Block block = control.blocks()[index];
      for (const Instruction& instruction : *block) {
        evaluate(instruction, known);
        if (const auto* call = dyn_cast<CallBase>(&instruction)) record(*call, history);
      }
      for (const Block next : successors(block)) {
        if (!may_take(block, next, known, thread)) continue;
        Constants entering = known;
        for (const PHINode& phi : next->phis())
          remember(phi, constant(phi.getIncomingValueForBlock(block), known), entering);
        const auto [entry, is_new] = reached.try_emplace({control.index(next), history}, entering);
        const unsigned before = entry->second.size();
        for (const auto& [value, result] : Constants(entry->second)) {
          if (entering.lookup(value) != result) entry->second.erase(value);
        }
        if (is_new || entry->second.size() != before) work.insert(entry->first);
      }
    }
  }

  Model& model_;
  const Lanes& lanes_;
  const Barriers& barriers_;
  const Phases& phases_;
  std::set<const CallBase*> reported_;
};

}  // namespace

void check_sequences(Model& model, const Lanes& lanes, const Barriers& barriers, const Phases& phases) {
  SequenceCheck(model, lanes, barriers, phases).run();
}

}  // namespace oxide::prover
