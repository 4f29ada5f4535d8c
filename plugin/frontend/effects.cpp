#include "frontend/effects.hpp"

#include <clang/AST/Attr.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>

#include "attributes/marks.hpp"
#include "frontend/scratch_copy.hpp"
#include "frontend/source_map.hpp"
#include "ir/flatten.hpp"
#include "ir/operations.hpp"

namespace oxide::frontend {
namespace {

using attributes::Mark;
using ir::Op;
using llvm::dyn_cast;

constexpr unsigned kWarpSize = 32;
/// `oxide::primitive::converged(unsigned)`
constexpr llvm::StringLiteral kConvergedSymbol = "_ZN5oxide9primitive9convergedEj";

bool lies_in(const llvm::Value* pointer, bool (*is_allowed)(const llvm::Value*)) {
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(pointer, objects, nullptr, 0);
  return llvm::all_of(objects, is_allowed);
}

bool is_own(const llvm::Value* object) {
  const auto* argument = dyn_cast<llvm::Argument>(object);
  return argument ? argument->hasByValAttr() || argument->hasStructRetAttr() : llvm::isa<llvm::AllocaInst>(object);
}

/// What a reference or `this` leads to counts as an argument.
bool is_input(const llvm::Value* object) {
  const auto* argument = dyn_cast<llvm::Argument>(object);
  const auto* global = dyn_cast<llvm::GlobalVariable>(object);
  return is_own(object) || (argument && argument->getDereferenceableBytes() > 0) ||
         (global && global->isConstant() && global->hasDefinitiveInitializer());
}

bool exchanges_in_warp(Op op) { return op >= Op::Shuffle && op <= Op::ActiveMask; }

bool is_collective(const llvm::Instruction& instruction) {
  const auto* call = dyn_cast<llvm::CallBase>(&instruction);
  const Op op = call ? ir::classify(*call).op : Op::Pure;
  return ir::is_collective(op) || op == Op::ActiveMask;
}

struct Promise {
  bool is_pure;
  bool is_convergent;

  std::optional<std::string> breach_by_call(const llvm::CallBase& call) const {
    const Op op = ir::classify(call).op;
    if (op == Op::Pure || op == Op::Assume || op == Op::Trap || op == Op::CheckBounds || op == Op::Check ||
        op == Op::Aligned || op == Op::Converged || op == Op::WarpSize || call.hasFnAttr("oxide-pure")) {
      return std::nullopt;
    }
    const bool reads_register = op >= Op::ThreadIndex && op <= Op::DynamicSharedBytes;
    if (!is_pure && (reads_register || exchanges_in_warp(op) || call.hasFnAttr("oxide-readonly"))) return std::nullopt;
    if (reads_register) return "depends on the thread or the launch";
    if (exchanges_in_warp(op)) return is_convergent ? std::nullopt : std::optional("depends on other lanes");
    return is_collective(call) ? "waits for other threads" : "calls '" + ir::describe(call) + "'";
  }

  /// Completes "but it".
  std::optional<std::string> breach_by(const llvm::Instruction& instruction) const {
    const auto* block = dyn_cast<llvm::MemIntrinsic>(&instruction);
    const auto* copy = dyn_cast<llvm::MemTransferInst>(&instruction);
    if (const auto* call = dyn_cast<llvm::CallBase>(&instruction); call && !block) return breach_by_call(*call);
    const llvm::Value* address = llvm::getLoadStorePointerOperand(&instruction);
    if (llvm::isa<llvm::LoadInst>(instruction) || copy) {
      if (is_pure && !lies_in(copy ? copy->getRawSource() : address, is_input)) return "reads memory";
      if (!copy) return std::nullopt;
    }
    if (!instruction.mayWriteToMemory()) return std::nullopt;
    if (block) address = block->getRawDest();
    return address && lies_in(address, is_own) ? std::nullopt : std::optional("writes memory");
  }
};

void require_whole_warps(llvm::Function& function) {
  llvm::IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  if (llvm::DISubprogram* scope = function.getSubprogram()) {
    builder.SetCurrentDebugLocation(llvm::DILocation::get(function.getContext(), scope->getScopeLine(), 0, scope));
  }
  builder.CreateCall(
      function.getParent()->getOrInsertFunction(kConvergedSymbol, builder.getVoidTy(), builder.getInt32Ty()),
      builder.getInt32(kWarpSize));
}

}  // namespace

bool promises_effects(const clang::Decl& declaration) {
  return attributes::has(declaration, Mark::Pure) || attributes::has(declaration, Mark::Readonly) ||
         attributes::has(declaration, Mark::Convergent);
}

void verify_effects(const rules::Unit& unit, const clang::FunctionDecl& definition, llvm::Function& function,
                    rules::Diagnostics& found) {
  const Promise promise{attributes::has(definition, Mark::Pure), attributes::has(definition, Mark::Convergent)};
  const auto flat = scratch_copy(function);
  const std::optional<ir::FlattenFailure> failure = ir::flatten(*flat);
  ir::normalize(*flat);
  if (promise.is_convergent && llvm::none_of(llvm::instructions(*flat), is_collective)) require_whole_warps(function);

  const attributes::Written* written = attributes::find(definition, promise.is_pure ? Mark::Pure : Mark::Readonly);
  if (!written) return;
  const auto report = [&](const llvm::DILocation* where, const std::string& breach) {
    const SourceSite site = SourceMap(unit, unit.graph.reach(definition)).sites(where).back();
    found.push_back(
        {rules::Id::Attribute,
         &definition,
         site.where,
         llvm::formatv("{0} is marked '{1}', but {2}", rules::quoted(definition), written->getAnnotation(), breach),
         {{written->getLocation(), "marked here"}},
         site.range});
  };
  if (failure) return report(failure->where, "that cannot be verified: " + failure->reason);
  for (const llvm::Instruction& instruction : llvm::instructions(*flat)) {
    if (ir::is_trusted(instruction)) continue;
    if (const auto breach = promise.breach_by(instruction)) return report(instruction.getDebugLoc(), "it " + *breach);
  }
}

}  // namespace oxide::frontend
