#include <optional>

#include "cli/compiler_options.hpp"
#include "cli/module/names.hpp"
#include "cli/module/recipe.hpp"
#include "cli/toolchain.hpp"

namespace oxide::cli {
namespace {

namespace cl = llvm::cl;
namespace fs = std::filesystem;

int run(const TrailingArguments& clang_flags);

Command command({.name = "compile",
                 .usage = "FILE... --name=NAME -o DIR [OPTIONS] [-- CLANG_FLAGS]",
                 .summary = "Make one module from kernel files: NAME.oxide.hpp, NAME.oxide.json and NAME.oxide.o",
                 .examples = "oxide compile kernels.cu --name=kernels -o out\n"
                             "oxide compile gemm.cu norm.cu --name=layers -o out --arch=sm_80 --arch=sm_90a --cpu",
                 .run = run});
CompilerOptions options(command);
cl::opt<std::string> name("name", cl::sub(command), cl::value_desc("NAME"),
                          cl::desc("The module's name and namespace (default: after the first file)"));
cl::opt<std::string> folder("o", cl::sub(command), cl::Prefix, cl::init("."), cl::value_desc("DIR"),
                            cl::desc("Where to write the module (default: here)"));
cl::opt<bool> cpu("cpu", cl::sub(command), cl::desc("Also compile for the CPU executor"));
cl::opt<bool> sanitize("sanitize", cl::sub(command), cl::desc("As --cpu, with the race detector"));
cl::opt<bool> debug("debug", cl::sub(command), cl::desc("Optimise nothing, and keep variables for a debugger"));
cl::list<std::string> neighbours(
    "functions-from", cl::sub(command), cl::value_desc("FILE"),
    cl::desc("Also look in this CUDA file for device functions, but leave out its kernels"));
cl::opt<std::string> depfile("depfile", cl::sub(command), cl::value_desc("FILE"),
                             cl::desc("Write make rules that list the object's sources and headers"));

/// A file of an earlier build. It goes at once, so that a build that fails or is killed leaves nothing stale.
class Output {
 public:
  explicit Output(fs::path path) : path_(std::move(path)) {
    if (!fs::is_regular_file(path_)) return;
    earlier_ = {read_file(path_), fs::last_write_time(path_)};
    fs::remove(path_);
  }

  /// With the same content the file keeps its time, so that what includes it is not rebuilt.
  void write(const std::string& content) const {
    write_file(path_, content);
    if (earlier_ && earlier_->first == content) fs::last_write_time(path_, earlier_->second);
  }

 private:
  fs::path path_;
  std::optional<std::pair<std::string, fs::file_time_type>> earlier_;
};

ModuleRequest make_request(const TrailingArguments& clang_flags) {
  ModuleRequest request{.name = name,
                        .sources = options.files(),
                        .architectures = options.architectures(),
                        .cpu = cpu || sanitize,
                        .sanitize = sanitize,
                        .settings = {.clang_flags = options.clang_flags(), .debug = debug}};
  if (name.getNumOccurrences() == 0) request.name = module_name_for(request.sources.front());
  if (!is_module_name(request.name)) {
    throw std::runtime_error("'" + name + "' cannot name a C++ namespace; try --name=" + module_name_for(name + ".cu"));
  }
  if (request.architectures.empty()) request.architectures = {kDefaultArchitecture};
  append(request.settings.clang_flags, clang_flags);
  request.settings.neighbours = request.sources;
  request.settings.neighbours.insert(request.settings.neighbours.end(), neighbours.begin(), neighbours.end());
  return request;
}

int run(const TrailingArguments& clang_flags) {
  ModuleRequest request = make_request(clang_flags);
  const std::string stem = fs::path(folder.getValue()) / (request.name + ".oxide");
  const std::string object = stem + ".o";
  request.settings.rule_target = object;
  make_folder(folder.getValue());
  fs::remove(object);
  const Output header(stem + ".hpp");
  const Output manifest(stem + ".json");

  const TemporaryFolder scratch;
  const BuiltModule module = build_module(request, scratch);
  if (!depfile.empty()) write_file(depfile.getValue(), module.make_rules);
  header.write(module.header);
  manifest.write(module.manifest);
  // Build systems take the object as the sign that all is there.
  write_file(object, module.object);
  return kSuccess;
}

}  // namespace
}  // namespace oxide::cli
