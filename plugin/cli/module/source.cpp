#include "cli/module/source.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <set>

#include "cli/module/device_functions.hpp"
#include "cli/module/names.hpp"
#include "cli/toolchain.hpp"
#include "frontend/compile.hpp"

namespace oxide::cli {
namespace {

namespace fs = std::filesystem;

bool has_plain_kernels(const DeviceCode& code) {
  if (code.target.is_cpu) return false;
  std::set<llvm::StringRef> symbols;
  for (const manifest::Kernel& kernel : code.compilation.manifest.kernels) symbols.insert(kernel.symbol);
  return llvm::StringRef(read_file(code.compilation.output)).count(".entry ") > symbols.size();
}

}  // namespace

SourceCompiler::SourceCompiler(const SourceSettings& settings, const TemporaryFolder& scratch)
    : settings_(settings), scratch_(scratch) {
  require_cuda_toolkit();
}

Compilation SourceCompiler::run_clang(const fs::path& source, const std::string& architecture,
                                      const CommandLine& flags) const {
  const fs::path output = scratch_.new_path(".out");
  const fs::path rules = scratch_.new_path(".d");
  CommandLine command{llvm_tool("clang++")};
  append(command, kernel_flags(architecture));
  append(command, flags);
  if (!uses_oxide(read_file(source))) append(command, {"-include", "oxide/cuda.hpp"});
  if (llvm::errs().has_colors()) command.emplace_back("-fcolor-diagnostics");
  append(command, settings_.clang_flags);
  // Clang would otherwise derive the names of some symbols from the temporary output's.
  append(command, {"-cuid=" + source.string(), "-MD", "-MF", rules, "-MQ", settings_.rule_target, "-o", output});
  command.push_back(as_operand(source));

  frontend::Outcome outcome = frontend::compile(command);
  if (outcome.status != frontend::Status::Success) {
    throw CompileError(outcome.log, outcome.status == frontend::Status::KernelErrors ? kKernelErrors : kFailure);
  }
  return {.manifest = *outcome.report.manifest,
          .output = output,
          .warnings = std::move(outcome.log),
          .make_rules = read_file(rules),
          .has_host_code = outcome.report.has_host_code};
}

CommandLine SourceCompiler::device_flags(bool unoptimised_bitcode) const {
  CommandLine flags{"--cuda-device-only", settings_.debug ? "-O0" : "-O3"};
  if (settings_.debug) flags.emplace_back("-g");
  if (!unoptimised_bitcode) {
    flags.emplace_back("-S");
    return flags;
  }
  if (!settings_.debug) flags.emplace_back("-gline-tables-only");
  append(flags, {"-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes"});
  return flags;
}

Compilation SourceCompiler::compile_device(const fs::path& source, const Target& target) const {
  Compilation compilation = run_clang(source, target.architecture, device_flags(target.is_cpu));
  if (undefined_functions(compilation.output).empty()) return compilation;
  return compile_with_neighbours(source, target);
}

Compilation SourceCompiler::compile_with_neighbours(const fs::path& source, const Target& target) const {
  std::vector<fs::path> neighbours;
  std::string make_rules;
  for (const fs::path& neighbour : settings_.neighbours) {
    if (neighbour == source) continue;
    const Compilation compiled = run_clang(neighbour, target.architecture, device_flags(true));
    neighbours.push_back(compiled.output);
    make_rules += compiled.make_rules;
  }
  const fs::path library = scratch_.new_path(".bc");
  write_file(library, gather_device_functions(neighbours));

  CommandLine flags = device_flags(target.is_cpu);
  append(flags, {"-Xclang", "-mlink-builtin-bitcode", "-Xclang", library});
  Compilation compilation = run_clang(source, target.architecture, flags);
  if (const auto missing = undefined_functions(compilation.output); !missing.empty()) {
    throw std::runtime_error("'" + source.string() + "' calls the device function '" + missing.front() +
                             "', which none of the given CUDA files defines; add the file that does");
  }
  compilation.make_rules += make_rules;
  return compilation;
}

/// The GPU code, in the form that the CUDA runtime loads.
fs::path SourceCompiler::bundle(std::span<const DeviceCode> codes) const {
  fs::path bundled = scratch_.new_path(".fatbin");
  CommandLine command{cuda_root() / "bin/fatbinary", "-64", "--create", bundled};
  for (const DeviceCode& code : codes) {
    if (code.target.is_cpu) continue;
    const std::string place = ",sm=" + llvm::StringRef(code.target.architecture).split('_').second.str() + ",file=";
    append(command, {"--image3=kind=elf" + place + code.cubin.string(),
                     "--image3=kind=ptx" + place + code.compilation.output.string()});
  }
  run_tool(command, "bundling the plain CUDA kernels", scratch_);
  return bundled;
}

Compilation SourceCompiler::compile_host(const fs::path& source, std::span<const DeviceCode> codes,
                                         const std::string& module_name) const {
  CommandLine flags{"--cuda-host-only",
                    "-c",
                    "-fPIC",
                    settings_.debug ? "-g" : "-O2",
                    "-DOXIDE_SOURCE_MODULE=" + image_symbol(module_name),
                    "-include",
                    "oxide/host/source_registration.hpp"};
  const bool needs_cuda_runtime = llvm::any_of(codes, has_plain_kernels);
  if (needs_cuda_runtime) flags.emplace_back("-DOXIDE_CUDA_RUNTIME");
  // Clang registers kernels only if it has a GPU binary to embed, but for oxide's an empty one will do.
  append(flags, {"-Xclang", "-fcuda-include-gpubinary", "-Xclang", needs_cuda_runtime ? bundle(codes) : "/dev/null"});
  return run_clang(source, codes.back().target.architecture, flags);
}

std::string SourceCompiler::run_ptxas(const std::string& architecture, const CommandLine& arguments) const {
  CommandLine command{cuda_root() / "bin/ptxas", "--gpu-name=" + architecture};
  if (settings_.debug) append(command, {"--device-debug", "--dont-merge-basicblocks", "--return-at-end"});
  append(command, arguments);
  return run_tool(command, "assembling for " + architecture, scratch_);
}

fs::path SourceCompiler::assemble(const fs::path& ptx, const std::string& architecture) const {
  fs::path cubin = scratch_.new_path(".cubin");
  run_ptxas(architecture, {ptx, "-o", cubin});
  return cubin;
}

std::string SourceCompiler::statistics(const fs::path& ptx, const std::string& architecture) const {
  return run_ptxas(architecture, {ptx, "--verbose", "-o", scratch_.new_path(".cubin")});
}

}  // namespace oxide::cli
