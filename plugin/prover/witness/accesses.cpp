// What the simulator does about loads, stores and copies.
#include <llvm/IR/IntrinsicInst.h>

#include <cstring>

#include "ir/flatten.hpp"
#include "prover/witness/simulator.hpp"

namespace oxide::prover {

using namespace llvm;
using ir::Op;

std::optional<std::int64_t> Simulator::size_of(ObjectId id) const {
  const Object& object = kernel_.objects[id];
  if (object.region && object.region->length_offset) {
    std::int64_t length = 0;
    std::memcpy(&length, &trial_.arguments[*object.region->length_offset], sizeof length);
    return length * static_cast<std::int64_t>(object.element_size);
  }
  if (object.kind == Object::Kind::DynamicShared && kernel_.knows_shared_bytes()) return trial_.shared_bytes;
  return object.size;
}

std::optional<std::pair<Address, unsigned>> Simulator::touch(Thread& thread, Cell pointer, std::uint64_t bytes,
                                                             bool writes, std::optional<unsigned> queue) {
  const Address address = Address::decode(pointer.bits);
  if (!pointer.is_known || address.object == Objects::kUnknown || address.object >= kernel_.objects.size())
    return std::nullopt;
  const Object& object = kernel_.objects[address.object];
  const Instruction& instruction = *thread.step->instruction;
  const bool is_watched = address.object == doubt_.object && !ir::is_trusted(instruction) && !witness_ && bytes > 0;
  const auto now = [&] {
    Moment made = moment(thread);
    made.writes = writes;
    made.is_atomic = instruction.isAtomic();
    made.is_unfinished = queue.has_value();
    return made;
  };
  const auto size = size_of(address.object);
  if (bytes > 0 && (size ? address.offset < 0 || address.offset + static_cast<std::int64_t>(bytes) > *size
                         : address.offset < 0 && object.is_shared())) {
    if (is_watched && doubt_.kind == FindingKind::OutOfBounds)
      found({Witness::Kind::OutOfBounds, now(), {}, address.offset, size.value_or(0)});
    return std::nullopt;
  }

  unsigned copy = object.is_shared()                   ? thread.clock.block
                  : object.kind == Object::Kind::Local ? &thread - threads_.data()
                                                       : 0;
  if (address.owner != 0) {
    const auto is_owner = [&](size_t block) {
      return threads_[block * block_threads_].clock.cluster == thread.clock.cluster &&
             rank_of(trial_.blocks[block]) == address.owner - 1;
    };
    const auto owner = find_if(seq(trial_.blocks.size()), is_owner);
    if (*owner == trial_.blocks.size()) return std::nullopt;
    copy = *owner;
  }
  if (!is_watched || doubt_.kind != FindingKind::Race) return std::pair(address, copy);

  History::Entry entry{now(), thread.clock, instruction.isAtomic() ? atomic_scope(instruction) : kSameThread,
                       address.offset, static_cast<std::int64_t>(bytes)};
  if (object.is_shared() && copy != thread.clock.block) {
    last_remote_ = {entry, copy};
    if (thread.clock.cluster_barriers == 0)
      found({Witness::Kind::BeforeOwnerStarts, entry.moment, {.block = trial_.blocks[copy]}, address.offset});
  }
  if (const History::Entry* rival = history_.add(entry, copy)) {
    found({Witness::Kind::Race, rival->moment, entry.moment, std::max(rival->offset, address.offset), 0,
           history_.is_accumulated(copy)});
  }
  if (queue)
    thread.unfinished.push_back(
        {&history_.newest(), *queue, queue == Access::kUntilBarrier ? operand(thread, 3).bits : 0});
  return std::pair(address, copy);
}

void Simulator::overwrite(Thread& thread, Cell pointer, Cell bytes, Cell value, std::optional<unsigned> queue) {
  if (!pointer.is_known || !bytes.is_known) {
    const Instruction& instruction = *thread.step->instruction;
    for (const Value* operand : instruction.operand_values()) {
      if (!operand->getType()->isPointerTy() || isa<Function>(operand)) continue;
      for (const ObjectId object : kernel_.objects.origins(*operand)) memory_.lose(object);
    }
  } else if (const auto place = touch(thread, pointer, bytes.bits, true, queue)) {
    memory_.store(place->first, place->second, bytes.bits, value);
  }
}

void Simulator::finish(Thread& thread, function_ref<bool(const Unfinished&)> is_over) {
  std::erase_if(thread.unfinished, [&](const Unfinished& access) {
    if (!is_over(access)) return false;
    access.entry->moment.is_unfinished = false;
    access.entry->clock = thread.clock;
    return true;
  });
}

/// Gives false if the step is no copy, commit or wait.
bool Simulator::copy(Thread& thread) {
  const Step& step = *thread.step;
  const Op op = step.operation.op;
  const auto in = [&](unsigned position) { return operand(thread, position); };
  const auto read = [&](Cell pointer, Cell bytes, std::optional<unsigned> queue = {}) {
    if (bytes.is_known) touch(thread, pointer, bytes.bits, false, queue);
  };
  const auto wait = [&](unsigned queue, std::uint64_t pending) {
    finish(thread, [&](const Unfinished& access) { return access.queue == queue && access.progress >= pending; });
  };
  if (isa<MemIntrinsic>(step.instruction)) {
    const bool is_fill = isa<MemSetInst>(step.instruction);
    if (!is_fill) read(in(1), in(2));
    overwrite(thread, in(0), in(2), {0, is_fill && in(1).is_known && in(1).bits == 0});
    return true;
  }
  switch (op) {
    case Op::Reads:
      read(in(0), in(1));
      break;
    case Op::Writes:
      overwrite(thread, in(0), in(1));
      break;
    case Op::AsyncReads:
      read(in(1), in(2), in(0).bits);
      break;
    case Op::TmaLoad:
      overwrite(thread, in(0), in(1), {}, Access::kUntilBarrier);
      break;
    case Op::TmaStore:
      read(in(0), in(1), ir::kBulkQueue);
      break;
    case Op::CopyAsync:
      read(in(1), step.operands.size() > 2 ? in(2) : Cell{step.operation.bytes, true}, ir::kCopyQueue);
      overwrite(thread, in(0), {step.operation.bytes, true}, {}, ir::kCopyQueue);
      break;
    case Op::AsyncCommit:
    case Op::CopyAsyncCommit:
      for (Unfinished& access : thread.unfinished)
        access.progress += access.queue == (op == Op::AsyncCommit ? in(0).bits : unsigned{ir::kCopyQueue}) ? 1 : 0;
      break;
    case Op::AsyncWait:
      wait(in(0).bits, in(1).bits + 1);
      break;
    case Op::CopyAsyncWait:
      wait(ir::kCopyQueue, in(0).bits + 1);
      break;
    case Op::CopyAsyncWaitAll:
      wait(ir::kCopyQueue, 0);
      break;
    default:
      return false;
  }
  return true;
}

}  // namespace oxide::prover
