#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/WithColor.h>

#include "cli/compiler_options.hpp"
#include "cli/module/interface.hpp"
#include "cli/module/source.hpp"
#include "cli/toolchain.hpp"
#include "manifest/image.hpp"
#include "manifest/json.hpp"

namespace oxide::cli {
namespace {

namespace cl = llvm::cl;
namespace fs = std::filesystem;
using llvm::formatv;
using manifest::Kernel;

int run(const TrailingArguments& clang_flags);

Command command({.name = "inspect",
                 .usage = "FILE... [OPTIONS] [-- CLANG_FLAGS]",
                 .summary = "Show each kernel's contract, registers, shared memory, bounds checks and unsafe regions",
                 .examples = "oxide inspect kernels.cu\n"
                             "oxide inspect kernels.cu --arch=sm_80 --ptx\n"
                             "oxide inspect out/kernels.oxide.json --kernel=vecadd",
                 .run = run});
CompilerOptions options(command);
cl::opt<bool> ptx("ptx", cl::sub(command), cl::desc("Print the file's PTX instead"));
cl::opt<std::string> only("kernel", cl::sub(command), cl::value_desc("NAME"), cl::desc("Show only this kernel"));

void print_row(llvm::StringRef label, const std::vector<std::string>& lines) {
  constexpr unsigned kLabelWidth = 15;
  for (const std::string& line : lines.empty() ? std::vector<std::string>{"none"} : lines) {
    llvm::WithColor(llvm::outs(), llvm::raw_ostream::CYAN) << "  " << llvm::left_justify(label, kLabelWidth);
    llvm::outs() << line << "\n";
    label = "";
  }
}

std::vector<std::string> parameter_lines(const Kernel& kernel) {
  std::vector<std::string> lines;
  lines.reserve(kernel.params.size());
  for (const manifest::Param& param : kernel.params) {
    lines.push_back(param.access ? formatv("{0}: {1}, {2} {3}", param.name, param.type, to_string(*param.access),
                                           to_string(param.kind))
                                       .str()
                                 : param.name + ": " + param.type);
  }
  return lines;
}

std::vector<std::string> contract_lines(const Kernel& kernel) {
  std::vector<std::string> lines{formatv("block and grid have at most {0} dimension{1}", kernel.contract.rank,
                                         kernel.contract.rank == 1 ? "" : "s")};
  for (const std::string& term : declared_terms(kernel)) lines.push_back(term);
  for (const manifest::Clause& clause : kernel.contract.inferred)
    lines.push_back(clause.condition + ", because " + clause.reason);
  for (const manifest::Region& region : kernel.regions) {
    if (region.access == manifest::Access::Write && kernel.regions.size() > 1)
      lines.push_back(region.name + " overlaps no other argument");
  }
  return lines;
}

/// ptxas reports on one function after another, and leaves out the figures that are zero.
void print_resources(const Kernel& kernel, llvm::StringRef statistics) {
  const llvm::StringRef report =
      statistics.split("Function properties for " + manifest::gpu_symbol(kernel.symbol) + "\n")
          .second.split("Function properties")
          .first;
  const auto figure = [&](const std::string& unit) {
    llvm::SmallVector<llvm::StringRef> match;
    return llvm::Regex("([0-9]+) " + unit).match(report, &match) ? match[1].str() : "0";
  };
  print_row("registers", {figure("registers") + ", and " + figure("bytes stack") + " bytes of stack"});
  print_row("shared memory", {figure("bytes smem") + " bytes, and what the launch adds"});
}

void print_kernel(const Kernel& kernel, const std::string& place, llvm::StringRef statistics) {
  const bool is_proved = kernel.verdict == manifest::Verdict::Proved;
  llvm::WithColor(llvm::outs(), llvm::raw_ostream::SAVEDCOLOR, /*Bold=*/true) << kernel.name;
  llvm::outs() << " (" << place << "): ";
  llvm::WithColor(llvm::outs(), is_proved ? llvm::raw_ostream::GREEN : llvm::raw_ostream::YELLOW)
      << to_string(kernel.verdict) << "\n";
  print_row("parameters", parameter_lines(kernel));
  print_row("contract", contract_lines(kernel));
  if (!statistics.empty()) print_resources(kernel, statistics);
  if (kernel.remaining_checks) print_row("bounds checks", {std::to_string(*kernel.remaining_checks) + " remaining"});
  std::vector<std::string> regions;
  regions.reserve(kernel.unsafe.size());
  for (const manifest::UnsafeRegion& region : kernel.unsafe)
    regions.push_back(formatv("line {0}: {1}", region.line, region.reason));
  print_row("unsafe regions", regions);
}

void print_kernels(const manifest::Manifest& manifest, const std::string& place, llvm::StringRef statistics,
                   int& shown) {
  for (const Kernel& kernel : manifest.kernels) {
    if (!only.empty() && kernel.name != only && !kernel.name.ends_with("::" + only)) continue;
    if (shown++ > 0) llvm::outs() << "\n";
    print_kernel(kernel, place, statistics);
  }
}

int run(const TrailingArguments& clang_flags) {
  const std::vector<fs::path> files = options.files();
  const auto is_manifest = [](const fs::path& file) { return file.extension() == ".json"; };
  SourceSettings settings{.clang_flags = options.clang_flags(), .neighbours = files};
  append(settings.clang_flags, clang_flags);
  std::erase_if(settings.neighbours, is_manifest);
  std::vector<std::string> architectures = options.architectures();
  if (architectures.empty()) architectures = {kDefaultArchitecture};

  const TemporaryFolder scratch;
  int shown = 0;
  for (const fs::path& file : files) {
    if (is_manifest(file)) {
      if (ptx) throw std::runtime_error("a manifest holds no PTX; give --ptx the kernel file");
      print_kernels(manifest::from_json(read_file(file)), file, "", shown);
      continue;
    }
    const SourceCompiler compiler(settings, scratch);
    for (const std::string& architecture : architectures) {
      const Compilation compilation = compiler.compile_device(file, {architecture});
      llvm::errs() << compilation.warnings;
      if (ptx) {
        llvm::outs() << read_file(compilation.output);
      } else {
        print_kernels(compilation.manifest, file.string() + ", " + architecture,
                      compiler.statistics(compilation.output, architecture), shown);
      }
    }
  }
  if (shown > 0 || ptx) return kSuccess;
  throw std::runtime_error(only.empty() ? "found no oxide kernel; 'oxide check' examines plain CUDA"
                                        : "found no kernel named '" + only + "'");
}

}  // namespace
}  // namespace oxide::cli
