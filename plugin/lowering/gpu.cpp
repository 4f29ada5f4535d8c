#include "lowering/gpu.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/Scalar/ADCE.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>

#include <functional>

#include "ir/flatten.hpp"
#include "lowering/alias_facts.hpp"
#include "lowering/arguments.hpp"
#include "lowering/behaviour.hpp"
#include "lowering/check.hpp"
#include "lowering/check_removal.hpp"
#include "lowering/contract_facts.hpp"
#include "lowering/directives.hpp"
#include "lowering/fault_path.hpp"
#include "lowering/markers.hpp"
#include "lowering/unrolling.hpp"
#include "lowering/wrapping.hpp"
#include "manifest/image.hpp"
#include "manifest/model.hpp"

namespace oxide::lowering {

using namespace llvm;
using manifest::Kernel;
using manifest::Manifest;

namespace {

constexpr std::uint32_t kNoKernel = UINT32_MAX;

/// A pass over modules or functions, made of a function that says whether it changed anything.
template <class Unit>
struct Step : PassInfoMixin<Step<Unit>> {
  explicit Step(std::function<bool(Unit&)> body) : body(std::move(body)) {}

  static bool isRequired() { return true; }

  PreservedAnalyses run(Unit& unit, AnalysisManager<Unit>& /*analyses*/) const {
    return body(unit) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }

  std::function<bool(Unit&)> body;
};

void for_each_kernel(Module& module, const Manifest& manifest, function_ref<void(Function&, const Kernel&)> visit) {
  for (const Kernel& kernel : manifest.kernels) {
    Function* function = module.getFunction(kernel.symbol);
    if (function && !function->isDeclaration()) visit(*function, kernel);
  }
}

bool prepare(Module& module, const Manifest& manifest, bool optimising) {
  for_each_kernel(module, manifest, [](Function& function, const Kernel& kernel) {
    set_directives(function, kernel);
    // The front end has reported a kernel that cannot be flattened.
    ir::flatten(function);
  });
  replace_markers(module);
  if (!manifest.kernels.empty()) define_shared_memory(module);
  for_each_kernel(module, manifest, [&](Function& function, const Kernel& kernel) {
    if (kernel.unsafe.empty()) erase_assumptions(function);
    define_behaviour(function);
    if (kernel.may_overflow) wrap_all(function);
    if (!optimising) return;
    assume_clauses(function, kernel);
    expose_arguments(function, kernel);
    apply_launch_shape(function, kernel);
  });
  return true;
}

bool finish(Module& module, Manifest& manifest) {
  StringMap<std::uint32_t> positions;
  for (const auto& [position, kernel] : enumerate(manifest.kernels)) positions.try_emplace(kernel.symbol, position);

  StringMap<std::uint32_t> remaining;
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    const auto found = positions.find(function.getName());
    remaining[function.getName()] = lower_checks(function, found == positions.end() ? kNoKernel : found->second);
  }
  for (Kernel& kernel : manifest.kernels) kernel.remaining_checks = remaining.lookup(kernel.symbol);
  if (!manifest.kernels.empty()) embed_manifest(module, manifest);
  for (GlobalValue& global : module.global_values()) global.setName(manifest::gpu_symbol(global.getName()));
  return true;
}

/// Just enough to put indices and guards in registers. It draws no conclusion from the absence of overflow.
FunctionPassManager simplification() {
  FunctionPassManager passes;
  passes.addPass(SROAPass(SROAOptions::ModifyCFG));
  for (int round = 0; round < 2; ++round) {
    // A chain of `&&` becomes one branch, which ptxas can turn into a predicate.
    passes.addPass(SimplifyCFGPass(SimplifyCFGOptions().bonusInstThreshold(4)));
    passes.addPass(EarlyCSEPass());
  }
  return passes;
}

}  // namespace

void register_gpu_passes(PassBuilder& builder, const std::shared_ptr<Manifest>& manifest) {
  builder.registerPipelineStartEPCallback([manifest](ModulePassManager& passes, OptimizationLevel level) {
    const bool optimising = level != OptimizationLevel::O0;
    passes.addPass(Step<Module>([=](Module& module) { return prepare(module, *manifest, optimising); }));
    passes.addPass(GlobalDCEPass());
    if (!optimising) return;
    passes.addPass(createModuleToFunctionPassAdaptor(simplification()));
    passes.addPass(createModuleToFunctionPassAdaptor(UnrollOverLocalArrays()));
    passes.addPass(Step<Module>([=](Module& module) {
      for_each_kernel(module, *manifest, add_alias_facts);
      for (Function& function : module) remove_checks(function);
      return true;
    }));
  });
  builder.registerPeepholeEPCallback(
      [](FunctionPassManager& passes, OptimizationLevel) { passes.addPass(Step<Function>(erase_passed_checks)); });
  // Unrolling has freed more slices from local structs and arrays by now.
  builder.registerOptimizerEarlyEPCallback(
      [manifest](ModulePassManager& passes, OptimizationLevel level, ThinOrFullLTOPhase) {
        if (level == OptimizationLevel::O0) return;
        passes.addPass(Step<Module>([=](Module& module) {
          for_each_kernel(module, *manifest, add_alias_facts);
          return true;
        }));
      });
  builder.registerVectorizerStartEPCallback(
      [](FunctionPassManager& passes, OptimizationLevel) { passes.addPass(UnrollOverSlices()); });
  builder.registerOptimizerLastEPCallback([manifest](ModulePassManager& passes, OptimizationLevel, ThinOrFullLTOPhase) {
    passes.addPass(Step<Module>([=](Module& module) { return finish(module, *manifest); }));
    passes.addPass(createModuleToFunctionPassAdaptor(ADCEPass()));
  });
}

}  // namespace oxide::lowering
