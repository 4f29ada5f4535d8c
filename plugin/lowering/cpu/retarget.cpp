#include "lowering/cpu/retarget.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>

#include "ir/flatten.hpp"
#include "ir/operations.hpp"
#include "lowering/cpu/accesses.hpp"
#include "lowering/cpu/debug_info.hpp"
#include "lowering/cpu/entry.hpp"
#include "lowering/cpu/floats.hpp"
#include "lowering/cpu/host_target.hpp"
#include "lowering/cpu/image.hpp"
#include "lowering/cpu/libm.hpp"
#include "lowering/cpu/operations.hpp"
#include "lowering/cpu/undefined.hpp"
#include "lowering/cpu/uniform_rows.hpp"

namespace oxide::lowering::cpu {

using namespace llvm;

namespace {

/// For a kernel that recurses or calls through pointers.
constexpr std::uint64_t kCallStackBytes = 256 << 10;
/// Unoptimised code keeps every value in a slot of its own.
constexpr std::uint64_t kSpillBytes = 32;

bool is_kernel(const Function& function) { return function.getCallingConv() == CallingConv::PTX_Kernel; }

std::vector<Function*> definitions(Module& module, bool kernels) {
  std::vector<Function*> found;
  for (Function& function : module)
    if (!function.isDeclaration() && is_kernel(function) == kernels) found.push_back(&function);
  return found;
}

/// Leaves the kernels, and the functions that they could not inline.
void flatten_kernels(Module& module, const Sites& sites, bool debug) {
  prepare_libdevice(module);
  for (Function* function : definitions(module, false)) {
    function->setComdat(nullptr);
    function->setLinkage(GlobalValue::InternalLinkage);
    if (ir::is_primitive(*function)) function->deleteBody();
  }
  for (Function* kernel : definitions(module, true)) {
    kernel->setComdat(nullptr);
    kernel->setLinkage(GlobalValue::ExternalLinkage);
    const auto pin = [&](Function& function) {
      if (debug) pin_variables(function, sites);
    };
    ir::flatten(*kernel, {pin, pin});
  }
  unpin_variables(module);
  remove_unused(module);
  if (!definitions(module, false).empty()) inline_library_calls(module);

  for (GlobalVariable& variable : make_early_inc_range(module.globals()))
    if (variable.getName().starts_with("llvm.")) variable.eraseFromParent();
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    ir::normalize(function);
    define_as_on_gpu(function);
  }
}

bool uses_bfloat(const Module& module) {
  for (const Function& function : module)
    for (const BasicBlock& block : function)
      if (any_of(block,
                 [](const Instruction& instruction) { return instruction.getType()->getScalarType()->isBFloatTy(); }))
        return true;
  return false;
}

std::uint64_t stack_bytes(const Frame& frame) {
  std::uint64_t bytes = frame.function->getInstructionCount() * kSpillBytes + (frame.calls ? kCallStackBytes : 0);
  for (const AllocaInst* local : all_of_kind<AllocaInst>(*frame.function))
    bytes += local->getAllocationSize(local->getDataLayout()).value_or(TypeSize::getZero()) + local->getAlign().value();
  return bytes;
}

class Retargeter {
 public:
  Retargeter(Module& module, const Options& options, Sites& sites)
      : module_(module), options_(options), sites_(sites), variables_(module) {}

  /// Gives the functions that run a row of threads.
  std::vector<Function*> run() {
    const std::vector<Function*> kernels = definitions(module_, true);
    for (Function* function : definitions(module_, false)) {
      const Frame frame = lower(*function, called_shared_);
      if (called_lacks_.empty()) called_lacks_ = frame.lacks;
    }
    std::vector<LoweredKernel> lowered;
    lowered.reserve(kernels.size());
    for (Function* kernel : kernels) lowered.push_back(lower_kernel(*kernel));
    define_image(module_, options_, lowered, variables_, sites_);
    variables_.erase();
    return rows_;
  }

 private:
  Frame lower(Function& function, Layout& shared) {
    const std::vector<CallInst*> calls = all_of_kind<CallInst>(function);
    const std::vector<CastInst*> casts = all_of_kind<CastInst>(function);
    const std::vector<Instruction*> accesses = accesses_in(function);
    Frame frame = is_kernel(function) ? enter_kernel(function, sites_) : enter_function(function, sites_);
    // What follows replaces instructions, so the start is one that nothing replaces.
    frame.start = Builder(frame, *frame.start).CreateIntrinsic(Intrinsic::donothing, {});
    frame.start->dropLocation();
    set_attributes(*frame.function, frame.is_kernel);

    yield_in_spin_loops(frame);
    lower_shared_addresses(frame, casts);
    lower_operations(frame, calls, options_.sanitize);
    if (options_.sanitize) instrument_accesses(frame, accesses);
    if (options_.debug) show_launch(frame);
    variables_.relocate(frame, shared, options_.debug);
    if (!frame.is_kernel) guard_stack(frame);
    frame.start->eraseFromParent();
    return frame;
  }

  /// Drops all that was meant for a GPU.
  void set_attributes(Function& function, bool kernel) const {
    function.setAttributes(function.getAttributes().removeFnAttributes(function.getContext()));
    function.setDoesNotThrow();
    if (options_.debug) {
      function.setUWTableKind(UWTableKind::Default);
      function.addFnAttr("frame-pointer", "all");
    } else if (kernel) {
      function.addFnAttr(Attribute::AlwaysInline);
    }
  }

  LoweredKernel lower_kernel(Function& function) {
    LoweredKernel kernel{.symbol = function.getName().str(), .shared = called_shared_};
    const Frame frame = lower(function, kernel.shared);
    kernel.lacks = !frame.lacks.empty()                    ? frame.lacks
                   : frame.calls && !called_lacks_.empty() ? called_lacks_
                                                           : variables_.lacks();
    kernel.stack_bytes = stack_bytes(frame);
    if (!kernel.lacks.empty()) return kernel;
    if (frame.waits || frame.calls || options_.sanitize || options_.debug) {
      kernel.run_thread = make_thread_entry(*frame.function);
    } else {
      rows_.push_back(make_row(*frame.function));
      kernel.run_block = make_block_entry(*rows_.back());
    }
    return kernel;
  }

  Module& module_;
  const Options& options_;
  Sites& sites_;
  Variables variables_;
  /// Of the functions that stay calls, which any kernel may reach.
  Layout called_shared_;
  std::string called_lacks_;
  std::vector<Function*> rows_;
};

}  // namespace

void retarget(Module& device, const Options& options) {
  set_host_target(device);
  Sites sites(device);
  flatten_kernels(device, sites, options.debug);
  const std::vector<Function*> rows = Retargeter(device, options, sites).run();
  if (options.debug) {
    finish_debug_info(device);
  } else {
    StripDebugInfo(device);
  }
  for (NamedMDNode& metadata : make_early_inc_range(device.named_metadata()))
    if (metadata.getName().starts_with("nvvm")) metadata.eraseFromParent();

  if (uses_bfloat(device)) define_bfloat_conversions(device);
  if (options.optimize && !options.debug) {
    hoist_invariants(device);
    for (Function* row : rows) specialize_uniform_rows(*row);
    optimize(device);
  } else {
    remove_unused(device);
  }
}

}  // namespace oxide::lowering::cpu
