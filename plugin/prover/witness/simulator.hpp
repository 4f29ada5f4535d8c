// Runs some blocks of a launch, to see whether a doubt is a fault. It guesses nothing: a thread that meets a value or
// an operation that it cannot work out skips what depends on it, or stops.
#pragma once

#include "prover/witness/history.hpp"
#include "prover/witness/memory.hpp"

namespace oxide::prover {

class Simulator {
 public:
  Simulator(const Model& model, Program& program, const Trial& trial, const Doubt& doubt);

  /// Takes the steps that it runs from `steps_left`.
  std::optional<Witness> run(std::int64_t& steps_left);
  bool has_trapped() const { return has_trapped_; }

 private:
  enum class State { Running, Waiting, Stopped, Exited };

  struct Unfinished {
    History::Entry* entry;
    unsigned queue;
    /// The groups committed since, or the barrier that ends it.
    std::uint64_t progress;
  };

  struct Thread {
    Clock clock;
    State state = State::Running;
    Block block = nullptr;
    const Step* step = nullptr;
    Cell* cells = nullptr;
    LoopValues variables;
    std::vector<Unfinished> unfinished;
  };

  // simulator.cpp
  Cell& cell(const Thread& thread, Slot slot) {
    return (slot & kOwnSlot) != 0 ? thread.cells[slot & ~kOwnSlot] : shared_[slot];
  }
  Cell operand(const Thread& thread, unsigned position) { return cell(thread, thread.step->operands[position]); }
  void take_turn(Thread& thread, std::int64_t& steps_left);
  void branch(Thread& thread);
  void enter(Thread& thread, Block block);
  void skip_to_join(Thread& thread);
  void call(Thread& thread);
  void probe(Thread& thread);
  void update(Thread& thread);
  Cell special_register(const Thread& thread) const;
  Moment moment(const Thread& thread) const;
  void found(Witness witness);

  // accesses.cpp
  /// Where the access goes, and to whose copy. Nothing if that is unknown, or if it leaves its object.
  std::optional<std::pair<Address, unsigned>> touch(Thread& thread, Cell pointer, std::uint64_t bytes, bool writes,
                                                    std::optional<unsigned> queue = {});
  void overwrite(Thread& thread, Cell pointer, Cell bytes, Cell value = {}, std::optional<unsigned> queue = {});
  std::optional<std::int64_t> size_of(ObjectId object) const;
  void finish(Thread& thread, llvm::function_ref<bool(const Unfinished&)> is_over);
  bool copy(Thread& thread);

  // waiting.cpp
  /// The threads that one must wait for, if they are all being run.
  std::vector<Thread*> peers(const Thread& thread, bool& is_complete);
  bool release(Thread& thread);
  void exchange(const std::vector<Thread*>& lanes);
  void find_absent();
  unsigned rank_of(const manifest::Extents& block) const;

  const Kernel& kernel_;
  const llvm::SmallPtrSetImpl<const llvm::Instruction*>& out_of_phase_;
  Program& program_;
  const Trial& trial_;
  const Doubt& doubt_;
  std::vector<Cell>& shared_;
  std::vector<Cell> own_;
  std::vector<Thread> threads_;
  unsigned block_threads_;
  Memory memory_;
  History history_;
  /// The last access to another block's shared memory.
  std::optional<std::pair<History::Entry, unsigned>> last_remote_;
  std::optional<Witness> witness_;
  bool has_trapped_ = false;
  /// The run broke something that the kernel is allowed to assume.
  bool is_invalid_ = false;
};

}  // namespace oxide::prover
