#include "cli/lsp/workspace.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/WithColor.h>

#include "cli/check/device_job.hpp"
#include "cli/toolchain.hpp"
#include "frontend/options.hpp"

namespace oxide::cli {
namespace {

namespace fs = std::filesystem;

bool is_device_code(const fs::path& file, llvm::StringRef text) {
  static const llvm::Regex kDeviceHeader("include *[<\"]oxide/(device|cuda)");
  return file.extension() == ".cu" || file.extension() == ".cuh" || kDeviceHeader.match(text);
}

std::optional<fs::path> nearest_database(const fs::path& file) {
  for (fs::path folder = file; folder.has_relative_path();) {
    folder = folder.parent_path();
    for (const fs::path& candidate : {folder, folder / "build"}) {
      std::error_code unreadable;
      if (fs::exists(candidate / "compile_commands.json", unreadable)) return candidate;
    }
  }
  return std::nullopt;
}

void log(const std::exception& error) { llvm::WithColor::warning(llvm::errs(), "oxide") << error.what() << "\n"; }

}  // namespace

Workspace::Workspace(EditorSettings settings, const TemporaryFolder& scratch)
    : settings_(std::move(settings)), scratch_(scratch), module_headers_(scratch.new_path("-modules")) {
  make_folder(module_headers_);
}

std::optional<BuildFlags> Workspace::listed_flags(const fs::path& file) const try {
  const std::optional<fs::path> folder =
      settings_.build_folder.empty() ? nearest_database(file) : settings_.build_folder;
  if (!folder) return std::nullopt;
  const CompileDatabase database(*folder);
  if (std::optional<BuildFlags> flags = database.find(file); flags || file.extension() == ".cu") return flags;
  // No build lists a header, so it takes the flags of the kernel file that is nearest to it.
  const std::vector<fs::path> listed = database.cuda_files();
  const auto nearness = [&](const fs::path& other) {
    return std::distance(file.begin(), std::ranges::mismatch(file, other).in1);
  };
  return listed.empty() ? std::nullopt : database.find(std::ranges::max(listed, {}, nearness));
} catch (const std::runtime_error& error) {
  log(error);
  return std::nullopt;
}

std::optional<CommandLine> Workspace::device_command(const fs::path& file, std::string_view text) const {
  if (!is_device_code(file, text)) return std::nullopt;
  BuildFlags flags = listed_flags(file).value_or(guess_build_flags(text));
  if (!flags.architecture) flags.architecture = settings_.architecture;
  CommandLine command = device_job(flags);
  if (flags.includes_cuda_headers) append(command, kCudaHeaders);
  if (flags.checks_cuda || settings_.check_cuda) append(command, {"-D", frontend::kCheckCudaMacro});
  append(command, flags.includes);
  append(command, {"-Wno-pragma-once-outside-header", "-ferror-limit=0", "-fsyntax-only", file});
  return command;
}

CommandLine Workspace::host_flags() { return {"-std=c++20", "-I", prefix() / "include"}; }

void Workspace::generate(const std::string& module, const fs::path& kernel_file) const try {
  const BuildFlags flags = listed_flags(kernel_file).value_or(BuildFlags());
  const fs::path output = scratch_.new_path("");
  CommandLine command{prefix() / "bin/oxide",
                      "compile",
                      kernel_file,
                      "--name=" + module,
                      "-o",
                      output,
                      "--arch=" + flags.architecture.value_or(settings_.architecture),
                      "--"};
  append(command, flags.includes);
  append(command, flags.language);
  run_tool(command, "generating " + module + ".oxide.hpp", scratch_);
  // A build that fails leaves no header, and the last good one serves the editor better.
  write_file(module_headers_ / (module + ".oxide.hpp"), read_file(output / (module + ".oxide.hpp")));
  fs::remove_all(output);
} catch (const std::runtime_error& error) {
  log(error);
}

void Workspace::provide_module_headers(const fs::path& file, std::string_view text) {
  static const llvm::Regex kInclude("^ *# *include *[<\"]([A-Za-z_0-9]+)\\.oxide\\.hpp");
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    llvm::SmallVector<llvm::StringRef> parts;
    if (!line.contains(".oxide.hpp") || !kInclude.match(line, &parts)) continue;
    const std::string module = parts[1].str();
    const fs::path kernel_file = file.parent_path() / (module + ".cu");
    if (!fs::exists(kernel_file) || modules_[module] == kernel_file) continue;
    modules_[module] = kernel_file;
    generate(module, kernel_file);
  }
}

void Workspace::refresh_module_header(const fs::path& kernel_file) {
  for (const auto& [module, source] : modules_) {
    if (source == kernel_file) generate(module, source);
  }
}

}  // namespace oxide::cli
