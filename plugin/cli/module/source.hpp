// Clang and ptxas on one kernel file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/process.hpp"
#include "manifest/model.hpp"

namespace oxide::cli {

struct SourceSettings {
  CommandLine clang_flags;
  /// Optimises nothing, and keeps variables for a debugger.
  bool debug = false;
  /// Where the device functions that a file only declares may be defined.
  std::vector<std::filesystem::path> neighbours;
  /// The target of the make rules that list each compilation's headers.
  std::string rule_target = "module";
};

struct Target {
  std::string architecture;
  /// The CPU executor runs the device code of that architecture.
  bool is_cpu = false;
};

struct Compilation {
  manifest::Manifest manifest;
  /// PTX, bitcode for the CPU, or the host side's object.
  std::filesystem::path output;
  std::string warnings;
  std::string make_rules;
  bool has_host_code = false;
};

/// One source file, compiled for one target.
struct DeviceCode {
  std::uint32_t unit = 0;
  Target target;
  Compilation compilation;
  /// Empty for the CPU.
  std::filesystem::path cubin;
};

/// Its methods may be called from several threads at once.
class SourceCompiler {
 public:
  SourceCompiler(const SourceSettings& settings, const TemporaryFolder& scratch);

  /// Proves the file's kernels and compiles its device side.
  Compilation compile_device(const std::filesystem::path& source, const Target& target) const;
  /// Compiles the host side, whose `oxide::launch` finds its kernels in this module. `codes` are the file's own.
  Compilation compile_host(const std::filesystem::path& source, std::span<const DeviceCode> codes,
                           const std::string& module_name) const;
  /// Returns the cubin.
  std::filesystem::path assemble(const std::filesystem::path& ptx, const std::string& architecture) const;
  /// What ptxas says of each function's registers and memory.
  std::string statistics(const std::filesystem::path& ptx, const std::string& architecture) const;

 private:
  Compilation run_clang(const std::filesystem::path& source, const std::string& architecture,
                        const CommandLine& flags) const;
  std::string run_ptxas(const std::string& architecture, const CommandLine& arguments) const;
  CommandLine device_flags(bool unoptimised_bitcode) const;
  std::filesystem::path bundle(std::span<const DeviceCode> codes) const;
  Compilation compile_with_neighbours(const std::filesystem::path& source, const Target& target) const;

  const SourceSettings& settings_;
  const TemporaryFolder& scratch_;
};

}  // namespace oxide::cli
