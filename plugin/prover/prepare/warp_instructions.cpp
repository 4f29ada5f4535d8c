#include "prover/prepare/warp_instructions.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/NVPTXAddrSpace.h>
#include <llvm/Support/Regex.h>

#include "ir/builder.hpp"
#include "ir/ptx.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;

constexpr unsigned kLanes = 32;

void call_marker(ir::Replacer& build, StringRef name, ArrayRef<Value*> operands) {
  Module& module = *build.GetInsertBlock()->getModule();
  const std::string symbol = ("_ZN5oxide9primitive" + Twine(name.size()) + name + "Ez").str();
  build.CreateCall(module.getOrInsertFunction(symbol, FunctionType::get(build.getVoidTy(), true)), operands);
}

Value* lane(ir::Replacer& build) { return build.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_laneid, {}); }

void give_any_result(ir::Replacer& build, const CallBase& call, Value* lanes = nullptr) {
  build.CreateIntrinsic(Intrinsic::nvvm_vote_any_sync, {lanes ? lanes : build.getInt32(~0U), build.getFalse()});
  build.replace(call.getType()->isVoidTy() ? nullptr : build.CreateFreeze(PoisonValue::get(call.getType())));
}

/// `load_matrix_sync` and `store_matrix_sync` wait for the warp, which then shares the tile out among its lanes.
void expand_tile_access(CallBase& call) {
  static const Regex pattern(
      R"(^llvm\.nvvm\.wmma\.m([0-9]+)n([0-9]+)k([0-9]+)\.(load|store)\.([a-d])\.(row|col)\.stride\.([a-z0-9]+))");
  SmallVector<StringRef> parts;
  if (!pattern.match(call.getCalledOperand()->getName(), &parts)) return;
  const unsigned bytes = StringSwitch<unsigned>(parts[7])
                             .Cases({"s8", "u8"}, 1)
                             .Cases({"f16", "bf16"}, 2)
                             .Cases({"f32", "tf32", "s32"}, 4)
                             .Case("f64", 8)
                             .Default(0);
  unsigned lines = std::stoi(parts[parts[5] == "b" ? 3 : 1].str());
  unsigned length = std::stoi(parts[parts[5] == "a" ? 3 : 2].str());
  if (parts[6] == "col") std::swap(lines, length);
  if (bytes == 0 || lines > kLanes) return;

  ir::Replacer build(call);
  const unsigned sharing = kLanes / lines;
  const unsigned share = length * bytes / sharing;
  const auto wide = [&](Value* value) { return build.CreateZExt(value, build.getInt64Ty()); };
  Value* own = lane(build);
  Value* line = build.CreateMul(wide(build.CreateUDiv(own, build.getInt32(sharing))),
                                wide(call.getArgOperand(call.arg_size() - 1)));
  Value* part = build.CreateMul(wide(build.CreateURem(own, build.getInt32(sharing))), build.getInt64(share));
  Value* address =
      build.CreatePtrAdd(call.getArgOperand(0), build.CreateAdd(build.CreateMul(line, build.getInt64(bytes)), part));
  Type* type = FixedVectorType::get(build.getInt8Ty(), share);
  build.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, {build.getInt32(~0U)});
  if (parts[4] == "load") {
    build.CreateAlignedLoad(type, address, Align(1));
  } else {
    build.CreateAlignedStore(PoisonValue::get(type), address, Align(1));
  }
  build.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, {build.getInt32(~0U)});
  give_any_result(build, call);
}

/// Each of the first lanes names one row of 16 bytes.
void expand_row_loads(CallBase& call, const ir::PtxInstruction& ptx) {
  const unsigned matrices = ptx.has("x4") ? 4 : ptx.has("x2") ? 2 : 1;
  if (call.arg_size() != 1 || !ptx.has("m8n8") || ptx.operands.back() != "[$" + std::to_string(matrices) + "]") return;
  ir::Replacer build(call);
  Value* row = call.getArgOperand(0);
  if (!row->getType()->isPointerTy())
    row = build.CreateIntToPtr(
        row, build.getPtrTy(ptx.has("shared") || ptx.has("shared::cta") ? NVPTXAS::ADDRESS_SPACE_SHARED
                                                                        : NVPTXAS::ADDRESS_SPACE_GENERIC));
  Value* is_used = build.CreateICmpULT(lane(build), build.getInt32(8 * matrices));
  call_marker(build, "reads", {row, build.CreateSelect(is_used, build.getInt32(16), build.getInt32(0))});
  give_any_result(build, call);
}

/// Arithmetic round shuffles that all name the same lanes.
void expand_fused_shuffles(CallBase& call, const std::vector<ir::PtxInstruction>& ptx) {
  std::string mask;
  for (const ir::PtxInstruction& step : ptx) {
    if (ir::is_register_arithmetic(step)) continue;
    if (!step.starts_with("shfl.sync") || step.predicated || step.operands.size() != 5 ||
        (!mask.empty() && mask != step.operands.back()))
      return;
    mask = step.operands.back();
  }
  const auto* results = dyn_cast<StructType>(call.getType());
  const unsigned outputs = results ? results->getNumElements() : call.getType()->isVoidTy() ? 0 : 1;
  const unsigned number = ir::operand_number(mask).value_or(0);
  ir::Replacer build(call);
  if (std::uint32_t lanes = 0; !StringRef(mask).getAsInteger(0, lanes))
    return give_any_result(build, call, build.getInt32(lanes));
  if (number >= outputs && number - outputs < call.arg_size() && ir::operand_number(mask) &&
      call.getArgOperand(number - outputs)->getType()->isIntegerTy(32)) {
    give_any_result(build, call, call.getArgOperand(number - outputs));
  }
}

}  // namespace

void expand_warp_instructions(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* call = dyn_cast<CallBase>(&instruction);
    if (!call || ir::is_trusted(*call)) continue;
    const StringRef name = call->getCalledOperand()->getName();
    const auto* assembly = dyn_cast<InlineAsm>(call->getCalledOperand());
    const auto ptx = assembly ? ir::parse_ptx(assembly->getAsmString()) : std::nullopt;
    const bool is_single = ptx && ptx->size() == 1 && !ptx->front().predicated;
    if (name.starts_with("llvm.nvvm.mma.") || (name.starts_with("llvm.nvvm.wmma.") && name.contains(".mma.")) ||
        (is_single && ptx->front().opcode() == "mma")) {
      ir::Replacer build(*call);
      give_any_result(build, *call);
    } else if (is_single && ptx->front().opcode() == "ldmatrix" && !ptx->front().operands.empty()) {
      expand_row_loads(*call, ptx->front());
    } else if (name.starts_with("llvm.nvvm.wmma.")) {
      expand_tile_access(*call);
    } else if (ptx && !StringRef(assembly->getConstraintString()).contains('*')) {
      expand_fused_shuffles(*call, *ptx);
    }
  }
}

}  // namespace oxide::prover
