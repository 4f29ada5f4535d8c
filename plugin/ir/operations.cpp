#include "ir/operations.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>

#include "ir/ptx.hpp"

namespace oxide::ir {
namespace {

using namespace llvm;

struct Row {
  StringRef name;
  Operation operation;
};

constexpr Row kPrimitives[] = {
    {"check_bounds", {Op::CheckBounds}},
    {"check", {Op::Check}},
    {"aligned", {Op::Aligned}},
    {"converged", {Op::Converged}},
    {"uniform", {Op::Uniform}},
    {"sequenced", {Op::Sequenced}},
    {"reads", {Op::Reads}},
    {"writes", {Op::Writes}},
    {"async_reads", {Op::AsyncReads}},
    {"async_commit", {Op::AsyncCommit}},
    {"async_wait", {Op::AsyncWait}},
    {"reserves", {Op::Reserves}},
    {"released", {Op::Released}},
    {"guarded", {Op::Guarded}},
    {"cluster_sync", {Op::ClusterSync}},
    {"grid_sync", {Op::GridSync}},
    {"map_shared_rank", {Op::MapSharedRank}},
    {"mbarrier_init", {Op::MbarrierInit}},
    {"mbarrier_inval", {Op::MbarrierInval}},
    {"mbarrier_arrive", {Op::MbarrierArrive}},
    {"mbarrier_arrive_expect_tx", {Op::MbarrierArriveExpectTx}},
    {"mbarrier_arrive_remote", {Op::MbarrierArriveRemote}},
    {"mbarrier_wait", {Op::MbarrierWait}},
    {"mbarrier_wait_parity", {Op::MbarrierWaitParity}},
    {"tma_load", {Op::TmaLoad}},
    {"tma_store", {Op::TmaStore}},
};

/// Barriers of NVIDIA's cooperative groups, whose bodies are protocols of fences and flags.
constexpr Row kToolkitPrimitives[] = {
    {"_ZNK18cooperative_groups4__v110grid_group4syncEv", {Op::GridSync}},
    {"_ZN18cooperative_groups4__v113cluster_group4syncEv", {Op::ClusterSync}},
};

/// By the start of the name after "llvm.nvvm."; the first match counts.
constexpr Row kNvvmIntrinsics[] = {
    {"read.ptx.sreg.tid.", {Op::ThreadIndex}},
    {"read.ptx.sreg.ctaid.", {Op::BlockIndex}},
    {"read.ptx.sreg.ntid.", {Op::BlockSize}},
    {"read.ptx.sreg.nctaid.", {Op::GridSize}},
    {"read.ptx.sreg.laneid", {Op::LaneIndex}},
    {"read.ptx.sreg.warpsize", {Op::WarpSize}},
    {"read.ptx.sreg.cluster.ctarank", {Op::ClusterRank}},
    {"read.ptx.sreg.cluster.nctarank", {Op::ClusterSize}},
    {"read.ptx.sreg.dynamic.smem.size", {Op::DynamicSharedBytes}},
    {"read.ptx.sreg.dynamic_smem_size", {Op::DynamicSharedBytes}},
    {"read.ptx.sreg.", {Op::Arbitrary}},
    {"barrier.cta.sync.aligned.all", {Op::BlockBarrier}},
    {"barrier.cta.sync.all", {Op::BlockBarrier}},
    {"barrier.cta.sync.", {Op::NamedBarrierSync}},
    {"barrier.cta.arrive.", {Op::NamedBarrierArrive}},
    {"barrier.cta.red.and.aligned.all", {.op = Op::BlockVote, .variant = Variant::All}},
    {"barrier.cta.red.or.aligned.all", {.op = Op::BlockVote, .variant = Variant::Any}},
    {"barrier.cta.red.popc.aligned.all", {.op = Op::BlockVote, .variant = Variant::Count}},
    {"bar.warp.sync", {Op::WarpSync}},
    {"shfl.sync.idx.", {.op = Op::Shuffle, .variant = Variant::Index}},
    {"shfl.sync.up.", {.op = Op::Shuffle, .variant = Variant::Up}},
    {"shfl.sync.down.", {.op = Op::Shuffle, .variant = Variant::Down}},
    {"shfl.sync.bfly.", {.op = Op::Shuffle, .variant = Variant::Butterfly}},
    {"vote.all.sync", {.op = Op::Vote, .variant = Variant::All}},
    {"vote.any.sync", {.op = Op::Vote, .variant = Variant::Any}},
    {"vote.uni.sync", {.op = Op::Vote, .variant = Variant::Uniform}},
    {"vote.ballot.sync", {.op = Op::Vote, .variant = Variant::Ballot}},
    {"match.any.sync", {.op = Op::Match, .variant = Variant::Any}},
    {"match.all.sync", {.op = Op::Match, .variant = Variant::All}},
    {"redux.sync.", {Op::WarpReduce}},
    {"activemask", {Op::ActiveMask}},
    {"mapa", {Op::MapSharedRank}},
    {"cp.async.ca.shared.global.4", {.op = Op::CopyAsync, .bytes = 4}},
    {"cp.async.ca.shared.global.8", {.op = Op::CopyAsync, .bytes = 8}},
    {"cp.async.ca.shared.global.16", {.op = Op::CopyAsync, .bytes = 16}},
    {"cp.async.cg.shared.global.16", {.op = Op::CopyAsync, .bytes = 16}},
    {"cp.async.commit.group", {Op::CopyAsyncCommit}},
    {"cp.async.wait.group", {Op::CopyAsyncWait}},
    {"cp.async.wait.all", {Op::CopyAsyncWaitAll}},
    {"membar.", {Op::Fence}},
    {"fence.", {Op::Fence}},
    {"nanosleep", {Op::Arbitrary}},
    {"pm.event", {Op::Arbitrary}},
    {"prefetch", {Op::Arbitrary}},
    {"isspacep.", {Op::Arbitrary}},
    {"griddepcontrol.", {Op::Arbitrary}},
    // Textures are read-only for the length of a launch.
    {"tex.", {Op::Arbitrary}},
    {"tld4.", {Op::Arbitrary}},
};

constexpr Row kFunctions[] = {
    {"vprintf", {Op::Arbitrary}},        {"__assertfail", {Op::Trap}},
    {"__assert_fail", {Op::Trap}},       {"llvm.trap", {Op::Trap}},
    {"llvm.debugtrap", {Op::Arbitrary}}, {"llvm.assume", {Op::Assume}},
    {"__nvvm_reflect", {Op::Pure}},      {"llvm.experimental.noalias.scope.decl", {Op::Pure}},
};

/// PTX that needs no operand understood. `normalize` rewrites the rest.
constexpr Row kInstructions[] = {
    {"trap", {Op::Trap}},           {"fence", {Op::Fence}},        {"membar", {Op::Fence}},
    {"nanosleep", {Op::Arbitrary}}, {"brkpt", {Op::Arbitrary}},    {"pmevent", {Op::Arbitrary}},
    {"prefetch", {Op::Arbitrary}},  {"isspacep", {Op::Arbitrary}}, {"griddepcontrol", {Op::Arbitrary}},
    {"mov", {Op::Arbitrary}},       {"tex", {Op::Arbitrary}},      {"tld4", {Op::Arbitrary}},
};

const Row* find_exact(ArrayRef<Row> table, StringRef name) {
  const Row* row = find_if(table, [&](const Row& candidate) { return candidate.name == name; });
  return row == table.end() ? nullptr : row;
}

const Row* find_primitive(const Function& function) {
  StringRef name = function.getName();
  if (const Row* row = find_exact(kToolkitPrimitives, name)) return row;
  size_t length = 0;
  if (!name.consume_front("_ZN5oxide9primitive") || name.consumeInteger(10, length)) return nullptr;
  return find_exact(kPrimitives, name.take_front(length));
}

Operation classify_assembly(const InlineAsm& assembly) {
  const auto instructions = parse_ptx(assembly.getAsmString());
  if (!instructions) return {};
  // An indirect operand is memory, and an empty body may hand back whatever the registers held.
  if (StringRef(assembly.getConstraintString()).contains('*')) return {};
  if (instructions->empty()) return {Op::Arbitrary};
  Operation result{Op::Pure};
  for (const PtxInstruction& instruction : *instructions) {
    if (is_register_arithmetic(instruction)) continue;
    const Row* row = find_exact(kInstructions, instruction.opcode());
    if (!row) return {};
    if (row->operation.op == Op::Trap && (instruction.predicated || instructions->size() > 1)) return {};
    if (result.op != Op::Fence) result = row->operation;
  }
  return result;
}

Operation classify_nvvm(StringRef name) {
  for (const Row& row : kNvvmIntrinsics) {
    if (!name.starts_with(row.name)) continue;
    Operation operation = row.operation;
    if (operation.op >= Op::ThreadIndex && operation.op <= Op::GridSize) {
      if (name.back() == 'w') return {};
      operation.dimension = name.back() - 'x';
    }
    return operation;
  }
  return {};
}

}  // namespace

Operation classify(const CallBase& call) {
  if (const auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand())) return classify_assembly(*assembly);
  const Function* callee = call.getCalledFunction();
  if (!callee) return {};
  StringRef name = callee->getName();
  if (const Row* row = find_primitive(*callee)) return row->operation;
  if (const Row* row = find_exact(kFunctions, name)) return row->operation;
  if (name.starts_with("llvm.lifetime.")) return {Op::Pure};
  if (name.consume_front("llvm.nvvm.")) {
    if (const Operation operation = classify_nvvm(name); operation.op != Op::Unknown) return operation;
  }
  const bool takes_pointer = any_of(call.args(), [](const Use& use) { return use->getType()->isPointerTy(); });
  if (callee->isIntrinsic()) {
    return {callee->doesNotAccessMemory() && !callee->isConvergent() ? Op::Pure : Op::Unknown};
  }
  if (name.starts_with("__nv_") && !takes_pointer) return {Op::Pure};
  return {callee->hasFnAttribute("oxide-pure") ? Op::Pure : Op::Unknown};
}

std::string describe(const CallBase& call) {
  if (const auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand())) {
    for (const PtxInstruction& instruction :
         parse_ptx(assembly->getAsmString()).value_or(std::vector<PtxInstruction>{})) {
      if (!is_register_arithmetic(instruction) || instruction.opcode() != "mov") return join(instruction.words, ".");
    }
    return "inline assembly";
  }
  const Function* callee = call.getCalledFunction();
  return callee ? demangle(callee->getName()) : "a function pointer";
}

bool is_primitive(const Function& function) { return find_primitive(function) != nullptr; }

bool is_integer_arithmetic(const Value& value) {
  return isa<BinaryOperator, CastInst, ICmpInst, SelectInst, PHINode, MinMaxIntrinsic>(value) &&
         value.getType()->isIntegerTy();
}

bool is_marker(Op op) { return op >= Op::Aligned && op <= Op::Guarded; }

}  // namespace oxide::ir
