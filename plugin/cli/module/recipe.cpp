#include "cli/module/recipe.hpp"

#include <llvm/Support/raw_ostream.h>

#include <map>

#include "cli/module/cpp_text.hpp"
#include "cli/module/header.hpp"
#include "cli/module/interface.hpp"
#include "cli/module/object.hpp"
#include "cli/parallel.hpp"
#include "cli/toolchain.hpp"
#include "manifest/json.hpp"

namespace oxide::cli {
namespace {

/// What the CPU executor stands in for when no GPU is named: the one with the most operations that it can run.
constexpr const char* kCpuArchitecture = "sm_90a";

/// By unit, then by target.
std::vector<DeviceCode> plan(const ModuleRequest& request) {
  const std::string newest = request.architectures.empty() ? kCpuArchitecture : request.architectures.back();
  std::vector<DeviceCode> codes;
  for (std::uint32_t unit = 0; unit < request.sources.size(); ++unit) {
    for (const std::string& architecture : request.architectures) codes.push_back({unit, {architecture}});
    if (request.cpu) codes.push_back({unit, {.architecture = newest, .is_cpu = true}});
  }
  return codes;
}

/// Each file is loaded apart, so a name in two of them would stand for two things.
void refuse_duplicates(const ModuleRequest& request, const std::vector<DeviceCode>& codes) {
  std::map<std::string, std::uint32_t> units;
  for (const DeviceCode& code : codes) {
    for (const manifest::Kernel& kernel : code.compilation.manifest.kernels) {
      if (method_name(kernel, code.compilation.manifest).empty()) continue;
      const std::uint32_t first = units.emplace(kernel.symbol, code.unit).first->second;
      if (first == code.unit) continue;
      throw std::runtime_error("the kernel '" + kernel.name + "' is defined in both '" +
                               request.sources[first].string() + "' and '" + request.sources[code.unit].string() + "'");
    }
  }
}

std::string join_objects(const std::string& device_object, const CommandLine& host_objects,
                         const TemporaryFolder& scratch) {
  const std::string device = scratch.new_path(".o");
  const std::string joined = scratch.new_path(".o");
  write_file(device, device_object);
  CommandLine command{llvm_tool("clang++"), "-r", "-o", joined, device};
  append(command, host_objects);
  run_tool(command, "joining host and device code", scratch);
  return read_file(joined);
}

}  // namespace

BuiltModule build_module(const ModuleRequest& request, const TemporaryFolder& scratch) {
  const SourceCompiler compiler(request.settings, scratch);
  std::vector<DeviceCode> codes = plan(request);
  for_each_in_parallel(codes, [&](DeviceCode& code) {
    code.compilation = compiler.compile_device(request.sources[code.unit], code.target);
    if (!code.target.is_cpu) code.cubin = compiler.assemble(code.compilation.output, code.target.architecture);
  });
  refuse_duplicates(request, codes);

  BuiltModule module;
  manifest::Manifest whole;
  CommandLine host_objects;
  for (const DeviceCode& code : codes) {
    merge_into(whole, code.compilation.manifest);
    module.make_rules += code.compilation.make_rules;
  }
  const std::size_t targets = codes.size() / request.sources.size();
  for (std::size_t unit = 0; unit < request.sources.size(); ++unit) {
    const std::span own(&codes[unit * targets], targets);
    llvm::errs() << own.front().compilation.warnings;
    if (!own.front().compilation.has_host_code) continue;
    const Compilation host = compiler.compile_host(request.sources[unit], own, request.name);
    host_objects.push_back(host.output);
    module.make_rules += host.make_rules;
  }

  // A file with host code of its own can do without the header.
  const std::optional<std::string> obstacle = obstacle_to_header(whole);
  if (obstacle && host_objects.empty()) {
    throw CompileError("oxide: error: " + *obstacle + " [oxide-signature]\n", kKernelErrors);
  }
  module.header = obstacle ? "#error " + string_literal(*obstacle) + "\n" : generate_header(request.name, whole);
  module.manifest = manifest::to_json(whole);
  module.object =
      generate_object(codes, {request.name, interface_hash(whole), request.sanitize, request.settings.debug});
  if (!host_objects.empty()) module.object = join_objects(module.object, host_objects, scratch);
  return module;
}

}  // namespace oxide::cli
