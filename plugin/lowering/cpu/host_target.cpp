#include "lowering/cpu/host_target.hpp"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include "lowering/cpu/retarget.hpp"

namespace oxide::lowering::cpu {

using namespace llvm;

namespace {

/// The code must also run on machines other than the one that builds it.
std::unique_ptr<TargetMachine> host_machine(CodeGenOptLevel level) {
  [[maybe_unused]] static const bool initialized = !InitializeNativeTarget() && !InitializeNativeTargetAsmPrinter();
  const Triple triple(sys::getProcessTriple());
  std::string error;
  const Target* target = TargetRegistry::lookupTarget(triple, error);
  if (!target) throw std::runtime_error("LLVM cannot compile for this machine: " + error);
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(triple, triple.isX86_64() ? "x86-64-v2" : "generic",
                                                                    "", {}, Reloc::PIC_, std::nullopt, level));
}

void run_passes(Module& module, StringRef pipeline) {
  const std::unique_ptr<TargetMachine> machine = host_machine(CodeGenOptLevel::Default);
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager call_graph;
  ModuleAnalysisManager modules;
  PassBuilder builder(machine.get());
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(call_graph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, call_graph, modules);
  ModulePassManager passes;
  cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(module, modules);
}

}  // namespace

void set_host_target(Module& module) {
  const std::unique_ptr<TargetMachine> machine = host_machine(CodeGenOptLevel::None);
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  for (Function& function : module) {
    function.removeFnAttr("target-cpu");
    function.removeFnAttr("target-features");
  }
}

void inline_library_calls(Module& module) { run_passes(module, "always-inline"); }

void remove_unused(Module& module) { run_passes(module, "globaldce"); }

void hoist_invariants(Module& module) {
  run_passes(module, "always-inline,function(sroa,early-cse,simplifycfg,loop-mssa(licm))");
}

void optimize(Module& module) { run_passes(module, "default<O3>"); }

void write_object(Module& module, bool debug, raw_pwrite_stream& out) {
  if (module.getTargetTriple().empty()) set_host_target(module);
  const std::unique_ptr<TargetMachine> machine = host_machine(debug ? CodeGenOptLevel::None : CodeGenOptLevel::Default);
  legacy::PassManager passes;
  machine->addPassesToEmitFile(passes, out, nullptr, CodeGenFileType::ObjectFile);
  passes.run(module);
}

}  // namespace oxide::lowering::cpu
