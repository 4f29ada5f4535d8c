#include "prover/findings.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Instructions.h>

namespace oxide::prover {
namespace {

using namespace llvm;
using Kind = Witness::Kind;

const DILocation* place(const Instruction* instruction) {
  while (instruction && (!instruction->getDebugLoc() || instruction->getDebugLoc().getLine() == 0))
    instruction = instruction->getPrevNode();
  return instruction ? instruction->getDebugLoc().get() : nullptr;
}

unsigned rank_of(const manifest::Extents& extents) { return extents[2] > 1 ? 3 : extents[1] > 1 ? 2 : 1; }

std::string tuple(const manifest::Extents& values, unsigned rank) {
  const std::string text = join(
      map_range(ArrayRef(values).take_front(rank), [](std::uint32_t value) { return std::to_string(value); }), ", ");
  return rank == 1 ? text : "(" + text + ")";
}

class Narrator {
 public:
  Narrator(const Kernel& kernel, const Doubt& doubt, const Witness& witness)
      : kernel_(kernel), doubt_(doubt), witness_(witness) {}

  Finding tell() {
    finding_ = {doubt_.kind, true, place(witness_.first.at)};
    if (witness_.kind == Kind::OutOfBounds) {
      tell_out_of_bounds();
    } else if (doubt_.kind == FindingKind::Race) {
      tell_race();
    } else {
      tell_divergence();
    }
    tell_launch();
    return std::move(finding_);
  }

 private:
  std::string in_kernel() const { return " in kernel '" + kernel_.task.kernel.name + "'"; }
  std::string block(const Moment& moment) const { return "block " + tuple(moment.block, rank_of(witness_.trial.grid)); }

  std::string thread(const Moment& moment) const {
    const bool names_block =
        witness_.first.block != manifest::Extents{} || witness_.second.block != manifest::Extents{};
    return "thread " + tuple(moment.thread, rank_of(witness_.trial.block)) +
           (names_block ? " of " + block(moment) : "");
  }

  static std::string when(const Moment& moment) {
    std::vector<std::string> values;
    for (const auto& [probe, value] : ArrayRef(moment.variables).take_back(2))
      values.push_back(probe_name(*probe) + " = " + std::to_string(value));
    return values.empty() ? "" : ", when " + join(values, " and ");
  }

  std::string element() const {
    const auto unit = static_cast<std::int64_t>(kernel_.objects[doubt_.object].element_size);
    const std::string index = std::to_string(static_cast<std::int64_t>(floor_divide(witness_.offset, unit)));
    return doubt_.name.find(' ') == std::string::npos
               ? doubt_.name + "[" + index + "]"
               : "byte " + std::to_string(witness_.offset) + " of " + doubt_.name;
  }

  void note_access(const Moment& moment, const std::string& ending) {
    const char* verb = moment.is_atomic ? (moment.writes ? " atomically updates " : " atomically reads ")
                       : moment.writes  ? " writes "
                                        : " reads ";
    finding_.notes.push_back({place(moment.at), thread(moment) + verb + element() + " here" + when(moment) + ending});
  }

  void tell_race() {
    const Moment &first = witness_.first, &second = witness_.second;
    finding_.message = "data race on '" + doubt_.name + "'" + in_kernel();
    if (witness_.kind != Kind::Race) {
      const bool is_early = witness_.kind == Kind::BeforeOwnerStarts;
      note_access(first, ", in the memory of " + block(second));
      finding_.notes.push_back(
          {place(first.at), block(second) + (is_early ? " may not have started: no cluster_sync() comes before"
                                                      : " may have ended: no cluster_sync() comes after")});
      return;
    }
    std::string why =
        first.block != second.block ? ", and nothing orders the two blocks" : ", with no barrier in between";
    if (first.is_atomic && second.is_atomic) why = ", and the atomics' scope does not cover both blocks";
    if (first.is_unfinished) why = ", before the asynchronous copy has been waited for";
    const bool leads = first.writes && (!first.is_atomic || !second.writes);
    finding_.where = place(leads ? first.at : second.at);
    note_access(leads ? first : second, "");
    note_access(leads ? second : first, why);
  }

  void tell_out_of_bounds() {
    const bool is_subscript = doubt_.object == Objects::kUnknown;
    const auto unit = static_cast<std::int64_t>(kernel_.objects[doubt_.object].element_size);
    finding_.message = "access outside '" + doubt_.name + "'" + in_kernel();
    const std::string extent = witness_.size == 0 && witness_.offset < 0
                                   ? ""
                                   : ", and there are " + std::to_string(witness_.size / unit) + " elements";
    if (!is_subscript) return note_access(witness_.first, extent);
    finding_.notes.push_back({finding_.where, thread(witness_.first) + " uses index " +
                                                  std::to_string(witness_.offset) + " here" + when(witness_.first) +
                                                  ", and it must be below " + std::to_string(witness_.size)});
  }

  /// Whether the threads that skip the barrier do so by a `return` of their own, which GPUs tolerate.
  bool leaves_by_return() const {
    if (!doubt_.other || witness_.second.at) return false;
    const Block branch = doubt_.other->getParent();
    const Block join = kernel_.control.join(branch);
    if (!join || !isa<ReturnInst>(join->getTerminator()) ||
        any_of(*join, [](const Instruction& step) { return step.mayWriteToMemory() && !isa<CallBase>(step); }))
      return false;
    return any_of(successors(branch), [&](Block arm) {
      return arm->getName().starts_with("if.then") &&
             !kernel_.control.dominators().dominates(arm, witness_.first.at->getParent()) &&
             (!arm->getSingleSuccessor() || arm->getSingleSuccessor() == join ||
              arm->getSingleSuccessor()->getSingleSuccessor() == join);
    });
  }

  void tell_divergence() {
    const bool is_barrier = doubt_.kind == FindingKind::DivergentBarrier;
    if (witness_.kind == Kind::OutsideOwnMask) {
      finding_.message = "warp operation with a mask that leaves out its own lane" + in_kernel();
      finding_.notes.push_back({finding_.where, thread(witness_.first) + " gives the mask 0x" +
                                                    utohexstr(witness_.offset, true, 8) + when(witness_.first)});
      return;
    }
    finding_.message =
        (is_barrier ? "barrier that not all of its threads reach" : "warp operation that not all of its lanes reach") +
        in_kernel();
    finding_.certain = !kernel_.is_plain() || !leaves_by_return();
    finding_.notes.push_back({finding_.where, thread(witness_.first) + " waits here" + when(witness_.first)});
    finding_.notes.push_back(
        {place(witness_.second.at ? witness_.second.at : doubt_.other),
         thread(witness_.second) +
             (witness_.second.at ? " waits here instead" + when(witness_.second) : " has left the kernel")});
    append_range(finding_.notes, doubt_.notes);
  }

  void tell_launch() {
    const Trial& trial = witness_.trial;
    std::vector<std::string> parts{"blockDim = " + tuple(trial.block, rank_of(trial.block)),
                                   "gridDim = " + tuple(trial.grid, rank_of(trial.grid))};
    for (const auto& [name, value] : trial.named) parts.push_back(name + " = " + std::to_string(value));
    finding_.notes.push_back({finding_.where, "this happens with " + join(parts, ", ") +
                                                  (trial.fill == Fill::Zeros ? "" : ", and large values in memory")});
    finding_.witness = trial.named;
    for (unsigned d = 0; d < 3; ++d) {
      const std::string axis(1, "xyz"[d]);
      finding_.witness.insert(finding_.witness.end(), {{"blockDim." + axis, trial.block[d]},
                                                       {"gridDim." + axis, trial.grid[d]},
                                                       {"clusterDim." + axis, trial.cluster[d]}});
    }
    finding_.witness.emplace_back("shared_mem_bytes", trial.shared_bytes);
    finding_.witness.emplace_back("memory.is_zero", trial.fill == Fill::Zeros);
  }

  const Kernel& kernel_;
  const Doubt& doubt_;
  const Witness& witness_;
  Finding finding_;
};

}  // namespace

Finding describe_doubt(const Kernel& kernel, const Doubt& doubt) {
  Finding finding{.where = place(doubt.at),
                  .message = "cannot prove that " + doubt.claim + ", in kernel '" + kernel.task.kernel.name + "'",
                  .notes = doubt.notes};
  if (doubt.is_evident) {
    finding = {doubt.kind, !kernel.is_plain(), finding.where,
               doubt.claim + " in kernel '" + kernel.task.kernel.name + "'"};
  }
  if (!doubt.missing.empty()) finding.notes.push_back({finding.where, doubt.missing});
  return finding;
}

Finding describe_fault(const Kernel& kernel, const Doubt& doubt, const Witness& witness) {
  return Narrator(kernel, doubt, witness).tell();
}

}  // namespace oxide::prover
