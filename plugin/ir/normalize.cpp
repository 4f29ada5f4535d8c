#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Support/NVPTXAddrSpace.h>

#include "ir/assembly.hpp"
#include "ir/builder.hpp"
#include "ir/operations.hpp"

namespace oxide::ir {
namespace {

using namespace llvm;

constexpr std::pair<StringRef, Intrinsic::ID> kIntegerFunctions[] = {
    {"__nv_min", Intrinsic::smin},   {"__nv_llmin", Intrinsic::smin},  {"__nv_max", Intrinsic::smax},
    {"__nv_llmax", Intrinsic::smax}, {"__nv_umin", Intrinsic::umin},   {"__nv_ullmin", Intrinsic::umin},
    {"__nv_umax", Intrinsic::umax},  {"__nv_ullmax", Intrinsic::umax},
};

/// `name` is what follows "llvm.nvvm.atomic.", such as "add.gen.i.cta".
Value* scoped_atomic(Replacer& build, CallBase& call, StringRef name) {
  using Rmw = AtomicRMWInst;
  const SyncScope::ID scope =
      name.contains(".cta") ? call.getContext().getOrInsertSyncScopeID("block") : SyncScope::ID{SyncScope::System};
  Value* pointer = call.getArgOperand(0);
  Value* value = call.getArgOperand(1);
  if (name.starts_with("cas.")) {
    return build.compare_exchange(pointer, value, call.getArgOperand(2), AtomicOrdering::Monotonic, scope);
  }
  constexpr std::pair<StringRef, Rmw::BinOp> kKinds[] = {
      {"add.gen.f", Rmw::FAdd}, {"add.", Rmw::Add},  {"and.", Rmw::And}, {"or.", Rmw::Or},
      {"xor.", Rmw::Xor},       {"min.", Rmw::Min},  {"max.", Rmw::Max}, {"inc.", Rmw::UIncWrap},
      {"dec.", Rmw::UDecWrap},  {"exch.", Rmw::Xchg}};
  for (const auto& [prefix, kind] : kKinds) {
    if (name.starts_with(prefix))
      return build.CreateAtomicRMW(kind, pointer, value, {}, AtomicOrdering::Monotonic, scope);
  }
  return nullptr;
}

Value* lane_mask(Replacer& build, StringRef relation) {
  Value* own = build.CreateShl(build.getInt32(1), build.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_laneid, {}));
  Value* below = build.CreateSub(own, build.getInt32(1));
  if (relation == "eq") return own;
  if (relation == "lt") return below;
  if (relation == "ge") return build.CreateNot(below);
  Value* up_to = build.CreateAdd(below, own);
  return relation == "le" ? up_to : build.CreateNot(up_to);
}

Value* plain_equivalent(Replacer& build, CallBase& call, StringRef name) {
  if (name.consume_front("llvm.nvvm.atomic.")) return scoped_atomic(build, call, name);
  if (name.consume_front("llvm.nvvm.read.ptx.sreg.lanemask.")) return lane_mask(build, name);
  if (name == "llvm.nvvm.read.ptx.sreg.warpsize") return build.getInt32(32);
  if (name.starts_with("llvm.nvvm.ldu.global.")) return build.CreateLoad(call.getType(), call.getArgOperand(0));
  if (name.starts_with("llvm.expect.")) return call.getArgOperand(0);
  if (name == "__nvvm_get_smem_pointer" || name == "__nv_cvta_generic_to_shared_impl") {
    return build.CreatePtrToInt(
        build.CreateAddrSpaceCast(call.getArgOperand(0), build.getPtrTy(NVPTXAS::ADDRESS_SPACE_SHARED)),
        call.getType());
  }
  if (name == "__nv_abs" || name == "__nv_llabs") {
    return build.CreateBinaryIntrinsic(Intrinsic::abs, call.getArgOperand(0), build.getFalse());
  }
  for (const auto& [function, id] : kIntegerFunctions) {
    if (name == function) return build.CreateBinaryIntrinsic(id, call.getArgOperand(0), call.getArgOperand(1));
  }
  return nullptr;
}

}  // namespace

void normalize(Function& function) {
  const auto each_call = [&](auto rewrite) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      if (auto* call = dyn_cast<CallBase>(&instruction)) rewrite(*call);
    }
  };
  each_call([](CallBase& call) {
    if (call.isInlineAsm()) lift_assembly(call);
  });
  each_call([](CallBase& call) {
    const Function* callee = call.getCalledFunction();
    if (!callee) return;
    // It alone of the warp operations takes its mask last.
    if (callee->getName().starts_with("llvm.nvvm.redux.sync.")) call.getOperandUse(0).swap(call.getOperandUse(1));
    Replacer build(call);
    if (Value* plain = plain_equivalent(build, call, callee->getName())) build.replace(plain);
  });
}

}  // namespace oxide::ir
