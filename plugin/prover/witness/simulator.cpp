#include "prover/witness/simulator.hpp"

#include <llvm/IR/IntrinsicInst.h>

#include "ir/flatten.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;
using ir::Op;

constexpr int kStepsPerTurn = 1500;
/// After a witness, the run goes on only to see that the launch is one that the kernel allows.
constexpr std::int64_t kStepsAfterWitness = 150'000;

}  // namespace

Simulator::Simulator(const Model& model, Program& program, const Trial& trial, const Doubt& doubt)
    : kernel_(model.kernel),
      out_of_phase_(model.out_of_phase),
      program_(program),
      trial_(trial),
      doubt_(doubt),
      shared_(program.shared_cells()),
      block_threads_(trial.block[0] * trial.block[1] * trial.block[2]),
      memory_(kernel_, trial) {
  for (const Argument& argument : kernel_.task.function.args()) {
    const Address place{Objects::kParameters, kernel_.task.kernel.params[argument.getArgNo()].offset};
    shared_[program.slot(argument)] =
        argument.hasByValAttr() ? Cell{place.encode(), true} : memory_.load(place, 0, *argument.getType());
  }
  threads_.resize(trial.blocks.size() * block_threads_);
  own_.resize(threads_.size() * program.own_cells());
  for (const auto [index, thread] : enumerate(threads_)) {
    Clock& clock = thread.clock;
    clock.block = index / block_threads_;
    clock.thread = index % block_threads_;
    clock.lanes[clock.thread % kWarpSize] = 1;
    const auto is_in_cluster = [&](const manifest::Extents& other) {
      return all_of(seq(3U), [&](unsigned d) {
        return other[d] / trial.cluster[d] == trial.blocks[clock.block][d] / trial.cluster[d];
      });
    };
    clock.cluster = find_if(trial.blocks, is_in_cluster) - trial.blocks.begin();
    thread.cells = own_.data() + index * program.own_cells();
    thread.block = kernel_.control.blocks().front();
    thread.step = program.steps(thread.block).data();
  }
}

std::optional<Witness> Simulator::run(std::int64_t& steps_left) {
  std::int64_t floor = 0;
  bool has_moved = true;
  while (has_moved && steps_left > floor && !is_invalid_) {
    has_moved = false;
    for (Thread& thread : threads_) {
      if (thread.state != State::Running || steps_left <= floor) continue;
      take_turn(thread, steps_left);
      has_moved = true;
      if (witness_ && floor == 0) floor = std::max<std::int64_t>(steps_left - kStepsAfterWitness, 1);
    }
    const Step* refused = nullptr;
    for (Thread& thread : threads_) {
      if (thread.clock.thread == 0) refused = nullptr;
      if (thread.state != State::Waiting || thread.step == refused) continue;
      const bool is_released = release(thread);
      has_moved |= is_released;
      if (!is_released && thread.step->operation.op < Op::WarpSync) refused = thread.step;
    }
  }
  if (!has_moved && steps_left > floor) find_absent();
  if (is_invalid_ || !witness_) return std::nullopt;
  witness_->trial = trial_;
  return witness_;
}

Moment Simulator::moment(const Thread& thread) const {
  const unsigned flat = thread.clock.thread;
  return {thread.state == State::Exited ? nullptr : thread.step->instruction,
          trial_.blocks[thread.clock.block],
          {flat % trial_.block[0], flat / trial_.block[0] % trial_.block[1], flat / trial_.block[0] / trial_.block[1]},
          thread.variables};
}

void Simulator::found(Witness witness) {
  if (!witness_) witness_ = std::move(witness);
}

void Simulator::take_turn(Thread& thread, std::int64_t& steps_left) {
  SmallVector<Cell, 4> operands;
  for (int taken = 0; thread.state == State::Running; ++taken, --steps_left) {
    const Step& step = *thread.step;
    if (step.is_arithmetic) {
      operands.clear();
      for (const Slot slot : step.operands) operands.push_back(cell(thread, slot));
      bool overflowed = false;
      cell(thread, step.result) = compute(step, operands, overflowed);
      is_invalid_ |= overflowed && kernel_.is_plain();
    } else if (Instruction::isTerminator(step.opcode)) {
      branch(thread);
      if (taken > kStepsPerTurn) return;
      continue;
    } else if (step.opcode == Instruction::Load) {
      Type& type = *step.instruction->getType();
      const auto place = touch(thread, operand(thread, 0), kernel_.layout().getTypeStoreSize(&type), false);
      // What another thread signals may order the two in ways that are not followed here.
      const bool is_signal =
          place && kernel_.objects[place->first.object].is_global() && !cast<LoadInst>(step.instruction)->isSimple();
      cell(thread, step.result) = place && !is_signal && !step.instruction->isAtomic()
                                      ? memory_.load(place->first, place->second, type)
                                      : Cell{};
    } else if (step.opcode == Instruction::Store) {
      overwrite(thread, operand(thread, 1),
                {kernel_.layout().getTypeStoreSize(step.instruction->getOperand(0)->getType()), true},
                operand(thread, 0));
    } else if (step.opcode == Instruction::Alloca) {
      cell(thread, step.result) = {Address{kernel_.objects.of(*step.instruction)}.encode(), true};
    } else if (step.opcode == Instruction::AtomicRMW || step.opcode == Instruction::AtomicCmpXchg) {
      update(thread);
    } else if (step.opcode == Instruction::Call) {
      call(thread);
    }
    if (thread.state == State::Running) ++thread.step;
  }
}

void Simulator::update(Thread& thread) {
  const Value& value = *thread.step->instruction->getOperand(1);
  overwrite(thread, operand(thread, 0), {kernel_.layout().getTypeStoreSize(value.getType()), true});
  cell(thread, thread.step->result) = {};
}

void Simulator::enter(Thread& thread, Block block) {
  const Step* first = program_.steps(block).data();
  const Step* step = first;
  SmallVector<Cell, 8> incoming;
  for (; step->opcode == Instruction::PHI; ++step) {
    const int edge = cast<PHINode>(step->instruction)->getBasicBlockIndex(thread.block);
    incoming.push_back(edge < 0 ? Cell{} : cell(thread, step->operands[edge]));
  }
  for (const auto [index, value] : enumerate(incoming)) cell(thread, first[index].result) = value;
  thread.block = block;
  thread.step = step;
}

void Simulator::branch(Thread& thread) {
  const Instruction& terminator = *thread.step->instruction;
  if (terminator.getNumSuccessors() == 0) {
    thread.state = isa<ReturnInst>(terminator) ? State::Exited : State::Stopped;
    is_invalid_ |= thread.state == State::Stopped && kernel_.is_plain();
    return;
  }
  if (terminator.getNumSuccessors() == 1) return enter(thread, terminator.getSuccessor(0));
  const Cell condition = operand(thread, 0);
  if (!condition.is_known) return skip_to_join(thread);
  const auto* table = dyn_cast<SwitchInst>(&terminator);
  if (!table) return enter(thread, terminator.getSuccessor(condition.bits != 0 ? 0 : 1));
  const auto entry = find_if(
      table->cases(), [&](const auto& candidate) { return candidate.getCaseValue()->getValue() == condition.bits; });
  enter(thread, entry == table->case_end() ? table->getDefaultDest() : entry->getCaseSuccessor());
}

void Simulator::skip_to_join(Thread& thread) {
  const Block join = kernel_.control.join(thread.block);
  SmallPtrSet<Block, 16> skipped;
  BlockList work(successors(thread.block));
  thread.state = State::Stopped;
  while (join && !work.empty()) {
    const Block block = work.pop_back_val();
    if (block == join || !skipped.insert(block).second) continue;
    if (kernel_.control.is_doomed(block)) return;
    for (const Step& step : program_.steps(block)) {
      const Instruction& instruction = *step.instruction;
      const bool is_quiet = step.opcode != Instruction::Call || step.probe != Probe::None ||
                            step.operation.op == Op::CheckBounds ||
                            (step.operation.op >= Op::Pure && step.operation.op <= Op::DynamicSharedBytes);
      const bool polls = !instruction.use_empty() && (instruction.isAtomic() || instruction.isVolatile());
      if (!is_quiet || polls) return;
      if (instruction.mayWriteToMemory() && step.opcode != Instruction::Call && step.opcode != Instruction::Load &&
          step.opcode != Instruction::Fence) {
        for (const ObjectId object :
             kernel_.objects.origins(*instruction.getOperand(step.opcode == Instruction::Store ? 1 : 0)))
          memory_.lose(object);
      }
      if (step.opcode != Instruction::Alloca) cell(thread, step.result) = {};
    }
    append_range(work, successors(block));
  }
  if (!join) return;
  thread.state = State::Running;
  thread.block = nullptr;
  enter(thread, join);
}

Cell Simulator::special_register(const Thread& thread) const {
  const unsigned d = thread.step->operation.dimension;
  const unsigned flat = thread.clock.thread;
  switch (thread.step->operation.op) {
    case Op::ThreadIndex:
      return {flat / (d > 0 ? trial_.block[0] : 1) / (d > 1 ? trial_.block[1] : 1) % trial_.block[d], true};
    case Op::BlockIndex:
      return {trial_.blocks[thread.clock.block][d], true};
    case Op::BlockSize:
      return {trial_.block[d], true};
    case Op::GridSize:
      return {trial_.grid[d], true};
    case Op::LaneIndex:
      return {flat % kWarpSize, true};
    case Op::ClusterRank:
      return {rank_of(trial_.blocks[thread.clock.block]), true};
    case Op::ClusterSize:
      return {trial_.cluster[0] * trial_.cluster[1] * trial_.cluster[2], true};
    case Op::DynamicSharedBytes:
      return {trial_.shared_bytes, true};
    default:
      return {};
  }
}

void Simulator::probe(Thread& thread) {
  const Step& step = *thread.step;
  const auto* probe = cast<CallBase>(step.instruction);
  if (step.probe == Probe::Variable) {
    const auto same =
        find_if(thread.variables, [&](const auto& variable) { return have_same_name(*variable.first, *probe); });
    if (same != thread.variables.end()) thread.variables.erase(same);
    if (!step.operands.empty() && operand(thread, 0).is_known)
      thread.variables.emplace_back(probe, SignExtend64(operand(thread, 0).bits, std::min(step.operand_bits, 64U)));
    return;
  }
  if (step.probe == Probe::Pin) return;
  const Cell index = operand(thread, 0);
  const Cell limit = operand(thread, 1);
  if (!index.is_known || !limit.is_known || index.bits < limit.bits) return;
  if (probe == doubt_.at && doubt_.kind == FindingKind::OutOfBounds) {
    found({Witness::Kind::OutOfBounds,
           moment(thread),
           {},
           static_cast<std::int64_t>(index.bits),
           static_cast<std::int64_t>(limit.bits)});
  } else {
    has_trapped_ = true;
  }
  thread.state = State::Stopped;
}

void Simulator::call(Thread& thread) {
  const Step& step = *thread.step;
  const Op op = step.operation.op;
  if (step.probe != Probe::None || op == Op::CheckBounds) return probe(thread);
  cell(thread, step.result) = special_register(thread);
  const bool waits_for_phase = op == Op::MbarrierWait || op == Op::MbarrierWaitParity;
  if (op == Op::Assume || op == Op::Check || op == Op::Trap) {
    if (op != Op::Trap && (!operand(thread, 0).is_known || operand(thread, 0).bits != 0)) return;
    is_invalid_ |= op == Op::Assume || kernel_.is_plain();
    has_trapped_ = true;
    thread.state = State::Stopped;
  } else if (op == Op::MapSharedRank) {
    Address address = Address::decode(operand(thread, 0).bits);
    address.owner = operand(thread, 1).bits % 16 + 1;
    cell(thread, step.result) = {address.encode(), operand(thread, 0).is_known && operand(thread, 1).is_known};
  } else if (op == Op::Guarded) {
    cell(thread, step.result) = {Address{kernel_.objects.of(*step.instruction)}.encode(), true};
  } else if (op == Op::NamedBarrierSync || op == Op::NamedBarrierArrive ||
             (waits_for_phase && out_of_phase_.contains(step.instruction))) {
    thread.state = State::Stopped;
  } else if (ir::is_collective(op) || (waits_for_phase && !ir::is_trusted(*step.instruction))) {
    thread.state = State::Waiting;
  } else if (!copy(thread) && op == Op::Unknown) {
    // Trusted assembly that is no barrier has its footprint beside it; anything else may order or write anything.
    const bool is_declared = ir::is_trusted(*step.instruction) && cast<CallBase>(step.instruction)->isInlineAsm() &&
                             !StringRef(ir::describe(*cast<CallBase>(step.instruction))).contains("bar");
    memory_.lose(Objects::kUnknown);
    if (!is_declared) thread.state = State::Stopped;
  }
}

}  // namespace oxide::prover
