#include "cli/program.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <map>

#include "cli/gpu.hpp"
#include "cli/module/names.hpp"
#include "cli/module/recipe.hpp"
#include "cli/parallel.hpp"
#include "cli/toolchain.hpp"

namespace oxide::cli {
namespace {

namespace cl = llvm::cl;
namespace fs = std::filesystem;

enum class FileKind { Kernels, Host, Binary };

FileKind kind_of(const fs::path& file) {
  const std::string extension = file.extension();
  if (extension == ".cu") return FileKind::Kernels;
  if (llvm::is_contained({".cpp", ".cc", ".cxx", ".c++", ".C"}, extension)) return FileKind::Host;
  if (llvm::is_contained({".o", ".a", ".so"}, extension)) return FileKind::Binary;
  throw std::runtime_error(
      "'" + file.string() +
      "' is neither a kernel file (.cu), a host file (.cpp, .cc, .cxx) nor a binary (.o, .a, .so)");
}

std::vector<fs::path> files_of(const ProgramRequest& request, FileKind kind) {
  std::vector<fs::path> files = request.files;
  std::erase_if(files, [&](const fs::path& file) { return kind_of(file) != kind; });
  return files;
}

class ProgramBuilder {
 public:
  ProgramBuilder(const ProgramRequest& request, const TemporaryFolder& scratch) : request_(request), scratch_(scratch) {
    make_folder(headers_);
    append(flags_, request.clang_flags);
  }

  void build_modules() {
    std::vector<fs::path> sources = files_of(request_, FileKind::Kernels);
    std::map<std::string, fs::path> names;
    for (const fs::path& source : sources) {
      const auto [earlier, is_new] = names.emplace(module_name_for(source), source);
      if (is_new) continue;
      throw std::runtime_error("'" + earlier->second.string() + "' and '" + source.string() +
                               "' would both be the module '" + earlier->first + "'; rename one of them");
    }
    // A CUDA file that launches another module's kernels needs that module's header first.
    std::ranges::partition(
        sources, [](const fs::path& source) { return read_file(source).find(".oxide.hpp") == std::string::npos; });
    for (const fs::path& source : sources) {
      const std::string name = module_name_for(source);
      const BuiltModule module = build_module({.name = name,
                                               .sources = {source},
                                               .architectures = request_.architectures,
                                               .cpu = true,
                                               .sanitize = request_.sanitize,
                                               .settings = {flags_, request_.debug, sources}},
                                              scratch_);
      write_file(headers_ / (name + ".oxide.hpp"), module.header);
      write_file(objects_.emplace_back(scratch_.new_path(".o")), module.object);
    }
  }

  void compile_host_files() {
    std::map<fs::path, std::string> objects;
    for (const fs::path& source : files_of(request_, FileKind::Host)) objects[source] = scratch_.new_path(".o");
    for_each_in_parallel(objects, [&](const auto& entry) {
      const auto& [source, object] = entry;
      CommandLine command{llvm_tool("clang++"), "-std=c++20", request_.debug ? "-g" : "-O2",
                          "-I" + (prefix() / "include").string()};
      append(command, cuda_include_flags());
      append(command, flags_);
      append(command, {"-c", as_operand(source), "-o", object});
      if (run_program(command) != 0) throw std::runtime_error("cannot compile '" + source.string() + "'");
    });
    llvm::append_range(objects_, llvm::make_second_range(objects));
  }

  fs::path link() const {
    fs::path program = scratch_.new_path("-" + program_name(request_));
    CommandLine command{llvm_tool("clang++"), "-Qunused-arguments", "-o", program};
    append(command, request_.clang_flags);
    append(command, objects_);
    for (const fs::path& binary : files_of(request_, FileKind::Binary)) command.push_back(fs::absolute(binary));
    append(command, request_.link_flags);
    append(command, host_library_flags());
    // An archive adds nothing to a program that does not call the CUDA runtime.
    const fs::path cuda_runtime = cuda_root() / "lib64/libcudart_static.a";
    if (fs::exists(cuda_runtime)) command.push_back(cuda_runtime);
    llvm::errs() << run_tool(command, "linking", scratch_);
    return program;
  }

 private:
  const ProgramRequest& request_;
  const TemporaryFolder& scratch_;
  const fs::path headers_ = scratch_.new_path("-include");
  CommandLine flags_{"-I" + headers_.string()};
  CommandLine objects_;
};

/// An earlier program goes first, so that a failed build leaves no stale one.
void clear_output(const ProgramRequest& request) {
  for (const fs::path& file : request.files) {
    if (fs::exists(request.output) && fs::equivalent(file, request.output)) {
      throw std::runtime_error("the program would overwrite its own source '" + file.string() + "'");
    }
  }
  if (fs::is_directory(request.output)) {
    throw std::runtime_error("'" + request.output.string() + "' is a folder; name the program with -o");
  }
  if (fs::is_regular_file(request.output)) fs::remove(request.output);
  make_folder(fs::absolute(request.output).parent_path());
}

}  // namespace

ProgramOptions::ProgramOptions(Command& command)
    : compiler_(command),
      output_("o", cl::sub(command), cl::Prefix, cl::value_desc("PROGRAM"), cl::desc("Write the program here")),
      libraries_("l", cl::sub(command), cl::Prefix, cl::value_desc("NAME"), cl::desc("Link a library, such as cublas")),
      library_folders_("L", cl::sub(command), cl::Prefix, cl::value_desc("DIR"), cl::desc("Look for libraries here")) {}

ProgramRequest ProgramOptions::request(bool use_gpus) const {
  ProgramRequest request{.files = compiler_.files(),
                         .architectures = compiler_.architectures(),
                         .clang_flags = compiler_.clang_flags(),
                         .output = output_.getValue()};
  if (request.architectures.empty() && use_gpus) {
    for (const Gpu& gpu : survey_gpus().gpus) {
      if (const auto architecture = architecture_for(gpu.architecture)) request.architectures.push_back(*architecture);
    }
    sort_architectures(request.architectures);
  }
  CommandLine folders(library_folders_.begin(), library_folders_.end());
  if (!libraries_.empty()) folders.push_back(cuda_root() / "lib64");
  for (const std::string& folder : folders) {
    append(request.link_flags, {"-L" + folder, "-Xlinker", "-rpath=" + fs::absolute(folder).string()});
  }
  for (const std::string& library : libraries_) request.link_flags.push_back("-l" + library);
  return request;
}

std::string program_name(const ProgramRequest& request) {
  const std::vector<fs::path> host_files = files_of(request, FileKind::Host);
  return (host_files.empty() ? request.files : host_files).front().stem();
}

fs::path build_program(const ProgramRequest& request, const TemporaryFolder& scratch) {
  if (!request.output.empty()) clear_output(request);
  ProgramBuilder builder(request, scratch);
  builder.build_modules();
  builder.compile_host_files();
  fs::path program = builder.link();
  if (request.output.empty()) return program;
  write_program(request.output, read_file(program));
  return fs::absolute(request.output);
}

}  // namespace oxide::cli
