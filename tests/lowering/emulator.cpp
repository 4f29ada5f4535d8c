#include "emulator.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>

#include <csetjmp>
#include <stdexcept>

#include "ir/operations.hpp"
#include "manifest/condition.hpp"
#include "manifest/json.hpp"

namespace oxide::test {

using namespace llvm;

namespace {

struct Arguments {
  const int* in;
  std::size_t in_length;
  unsigned* out;
  std::size_t out_length;
  int n;
  int m;
};

struct RunningThread {
  std::uint32_t block = 0;
  std::uint32_t thread = 0;
  std::vector<std::uint32_t> barriers;
  std::size_t checks = 0;
  manifest::FaultRecord fault{};
};

RunningThread running;
std::jmp_buf on_trap;

/// Stands for every GPU operation. `detail` is a dimension, or tells barrier instructions apart.
std::uint32_t perform(ir::Op op, std::uint32_t detail) {
  switch (op) {
    case ir::Op::ThreadIndex:
      return detail == 0 ? running.thread : 0;
    case ir::Op::BlockIndex:
      return detail == 0 ? running.block : 0;
    case ir::Op::BlockSize:
      return detail == 0 ? Launch::kThreads : 1;
    case ir::Op::GridSize:
      return detail == 0 ? Launch::kBlocks : 1;
    case ir::Op::BlockBarrier:
      running.barriers.push_back(detail);
      return 0;
    case ir::Op::Check:
      ++running.checks;
      return 0;
    default:
      report_fatal_error("the emulator lacks an operation");
  }
}

/// Stands for the assembly of the fault path, whose first operands these are.
void report(std::uint64_t index, std::uint64_t length, manifest::FaultRecord::Kind kind, std::uint32_t line,
            std::uint32_t kernel) {
  running.fault = {.kind = kind, .kernel = kernel, .line = line, .index = index, .length = length};
  std::longjmp(on_trap, 1);
}

template <class Host>
Value* call_host(Instruction& before, Host* host, ArrayRef<Value*> arguments) {
  IRBuilder<> builder(&before);
  Value* callee = builder.CreateIntToPtr(builder.getInt64(reinterpret_cast<std::uintptr_t>(host)), builder.getPtrTy());
  const auto types = map_to_vector(arguments, std::mem_fn(&Value::getType));
  return builder.CreateCall(FunctionType::get(builder.getInt32Ty(), types, false), callee, arguments);
}

Value* call_perform(Instruction& before, ir::Op op, std::uint32_t detail) {
  IRBuilder<> builder(&before);
  return call_host(before, perform, {builder.getInt32(static_cast<std::uint32_t>(op)), builder.getInt32(detail)});
}

void retarget(Function& function) {
  // A struct argument becomes a plain pointer.
  function.setAttributes({});
  function.setCallingConv(CallingConv::C);
  std::uint32_t barriers = 0;
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    // Only checks have branch weights.
    if (instruction.hasMetadata(LLVMContext::MD_prof)) call_perform(instruction, ir::Op::Check, 0);
    auto* call = dyn_cast<CallInst>(&instruction);
    if (!call || !(call->isInlineAsm() || call->getCalledFunction()->isTargetIntrinsic())) continue;
    const ir::Operation operation = ir::classify(*call);
    if (call->isInlineAsm()) {
      call_host(*call, report, to_vector_of<Value*>(call->args()));
    } else if (operation.op == ir::Op::BlockBarrier) {
      call_perform(*call, operation.op, barriers++);
    } else {
      call->replaceAllUsesWith(call_perform(*call, operation.op, operation.dimension));
    }
    call->eraseFromParent();
  }
}

manifest::Manifest manifest_of(const Module& module) {
  if (const GlobalVariable* text = module.getNamedGlobal(manifest::kManifestSymbol)) {
    return manifest::from_json(cast<ConstantDataArray>(text->getInitializer())->getAsCString());
  }
  manifest::Manifest plain;
  for (const Function& function : module) {
    const std::string name = function.getName().str();
    if (function.getCallingConv() == CallingConv::PTX_Kernel) plain.kernels.push_back({.name = name, .symbol = name});
  }
  return plain;
}

Arguments arguments_of(const Launch& launch, std::vector<unsigned>& out) {
  out.resize(Launch::kBlocks * Launch::kThreads);
  return {launch.in.data(), launch.in.size(), out.data(), out.size(), launch.n, launch.m};
}

}  // namespace

Emulator::Emulator(const std::string& bitcode_path) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  auto target = cantFail(orc::JITTargetMachineBuilder::detectHost());
  target.setCodeGenOptLevel(CodeGenOptLevel::None);
  jit_ = cantFail(orc::LLJITBuilder().setJITTargetMachineBuilder(target).create());

  auto context = std::make_unique<LLVMContext>();
  SMDiagnostic error;
  auto module = parseIRFile(bitcode_path, error, *context);
  if (!module) throw std::runtime_error(error.getMessage().str());
  manifest_ = manifest_of(*module);

  module->setTargetTriple(jit_->getTargetTriple());
  module->setDataLayout(jit_->getDataLayout());
  for (Function& function : *module) {
    if (!function.isDeclaration()) retarget(function);
  }
  cantFail(jit_->addIRModule({std::move(module), std::move(context)}));
}

Emulator::~Emulator() = default;

const manifest::Kernel& Emulator::kernel(const std::string& name) const {
  const auto found = std::ranges::find(manifest_.kernels, name, &manifest::Kernel::name);
  if (found == manifest_.kernels.end()) throw std::invalid_argument("no kernel " + name);
  return *found;
}

bool Emulator::keeps_contract(const manifest::Kernel& kernel, const Launch& launch) {
  std::vector<unsigned> out;
  const Arguments arguments = arguments_of(launch, out);
  const manifest::LaunchShape shape{{Launch::kBlocks, 1, 1}, {Launch::kThreads, 1, 1}, {1, 1, 1}, 0};
  const auto holds = [&](const std::string& text) {
    return manifest::Condition(text, kernel.scalars).holds(reinterpret_cast<const std::byte*>(&arguments), shape);
  };
  return all_of(kernel.contract.expects, holds) &&
         std::ranges::all_of(kernel.contract.inferred, holds, &manifest::Clause::condition);
}

Outcome Emulator::run(const manifest::Kernel& kernel, const Launch& launch) const {
  auto* entry = cantFail(jit_->lookup(kernel.symbol)).toPtr<void(const int**, unsigned**, int, int)>();
  Outcome outcome;
  const auto run_thread = [&] {
    Arguments arguments = arguments_of(launch, outcome.out);
    if (setjmp(on_trap) == 0) entry(&arguments.in, &arguments.out, launch.n, launch.m);
  };

  std::vector<std::uint32_t> first_barriers;
  for (std::uint32_t thread = 0; thread < Launch::kBlocks * Launch::kThreads; ++thread) {
    running = {.block = thread / Launch::kThreads, .thread = thread % Launch::kThreads};
    run_thread();
    outcome.fault = running.fault;
    if (outcome.fault.kind != manifest::FaultRecord::None) break;
    if (running.thread == 0) first_barriers = running.barriers;
    outcome.barriers_agree &= running.barriers == first_barriers;
    outcome.checks_run += running.checks;
  }
  return outcome;
}

}  // namespace oxide::test
