#include "cli/compiler_options.hpp"

#include <stdexcept>

#include "cli/toolchain.hpp"

namespace oxide::cli {

namespace cl = llvm::cl;

CompilerOptions::CompilerOptions(Command& command)
    : command_(command),
      files_(cl::Positional, cl::sub(command)),
      architectures_("arch", cl::sub(command), cl::CommaSeparated, cl::value_desc("sm_90"),
                     cl::desc("Compile for this GPU architecture")),
      include_folders_("I", cl::sub(command), cl::Prefix, cl::value_desc("DIR"), cl::desc("Look for headers here")),
      definitions_("D", cl::sub(command), cl::Prefix, cl::value_desc("NAME=VALUE"), cl::desc("Define a macro")),
      flags_("clang", cl::sub(command), cl::value_desc("FLAG"), cl::desc("Pass a flag to Clang")) {}

std::vector<std::filesystem::path> CompilerOptions::files() const {
  if (files_.empty()) {
    throw std::runtime_error("no file was given; the usage is: oxide " + command_.getName().str() + " " +
                             command_.info().usage);
  }
  std::vector<std::filesystem::path> paths(files_.begin(), files_.end());
  for (const auto& path : paths) require_file(path);
  return paths;
}

std::vector<std::string> CompilerOptions::architectures() const {
  std::vector<std::string> names;
  for (const std::string& name : architectures_) names.push_back(canonical_architecture(name));
  sort_architectures(names);
  return names;
}

CommandLine CompilerOptions::clang_flags() const {
  CommandLine flags;
  for (const std::string& folder : include_folders_) flags.push_back("-I" + folder);
  for (const std::string& definition : definitions_) flags.push_back("-D" + definition);
  flags.insert(flags.end(), flags_.begin(), flags_.end());
  return flags;
}

}  // namespace oxide::cli
