#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Process.h>

#include <mutex>
#include <stdexcept>

#include "cli/check/device_job.hpp"
#include "cli/check/formats.hpp"
#include "cli/check/precompiled.hpp"
#include "cli/command.hpp"
#include "cli/parallel.hpp"
#include "cli/toolchain.hpp"

namespace oxide::cli {
namespace {

namespace cl = llvm::cl;
namespace fs = std::filesystem;
using frontend::Status;

int run(const TrailingArguments& clang_flags);

Command command({.name = "check",
                 .usage = "FILE... [OPTIONS] [-- CLANG_FLAGS]",
                 .summary = "Check oxide and plain CUDA kernels for races, divergence and out-of-bounds access",
                 .examples = "oxide check kernels.cu\n"
                             "oxide check reduce.cu --kernel=reduce --block=256 -- -Iinclude -DN=4\n"
                             "oxide check -p build --format=sarif > oxide.sarif",
                 .run = run});
cl::list<std::string> paths(cl::Positional, cl::sub(command), cl::desc("FILE..."));
cl::opt<std::string> kernel("kernel", cl::sub(command), cl::value_desc("NAME"), cl::desc("Check only this kernel"));
cl::opt<std::string> block("block", cl::sub(command), cl::value_desc("X[,Y,Z]"),
                           cl::desc("The block's shape (default: every shape)"));
cl::opt<std::string> grid("grid", cl::sub(command), cl::value_desc("X[,Y,Z]"),
                          cl::desc("The grid's shape (default: every shape)"));
cl::opt<std::uint32_t> shared_bytes("shared-bytes", cl::sub(command), cl::value_desc("N"),
                                    cl::desc("The size of dynamic shared memory"));
cl::opt<std::string> architecture("arch", cl::sub(command), cl::value_desc("ARCH"),
                                  cl::desc("The target (default: the build's newest, or sm_90)"));
cl::opt<std::string> format("format", cl::sub(command), cl::init("text"), cl::value_desc("text|json|sarif"),
                            cl::desc("How to print the results"));
cl::opt<std::string> build_folder("p", cl::sub(command), cl::value_desc("BUILD_DIR"),
                                  cl::desc("Take flags from its compile_commands.json; with no FILE, check all of it"));

constexpr manifest::Extents kMaxBlock{1024, 1024, 64};
constexpr manifest::Extents kMaxGrid{2'147'483'647, 65'535, 65'535};

std::optional<manifest::Extents> extents_of(const cl::opt<std::string>& option, const manifest::Extents& limits) {
  if (option.getNumOccurrences() == 0) return std::nullopt;
  manifest::Extents extents{1, 1, 1};
  std::size_t axis = 0;
  for (const llvm::StringRef part : llvm::split(option, ',')) {
    if (axis == extents.size() || part.trim().getAsInteger(10, extents[axis]) || extents[axis] == 0 ||
        extents[axis] > limits[axis]) {
      throw std::runtime_error(llvm::formatv("--{0}={1} is not a shape; give one to three numbers from 1 up to {2}",
                                             option.ArgStr, option.getValue(), llvm::iterator_range(limits)));
    }
    ++axis;
  }
  return extents;
}

frontend::Options plugin_options() {
  frontend::Options options{
      .check_cuda = true, .kernel = kernel, .block = extents_of(block, kMaxBlock), .grid = extents_of(grid, kMaxGrid)};
  if (options.block && (*options.block)[0] * (*options.block)[1] * (*options.block)[2] > kMaxBlock[0]) {
    throw std::runtime_error("--block=" + block + " has more than the 1024 threads that a block can hold");
  }
  if (shared_bytes.getNumOccurrences() > 0) options.shared_bytes = shared_bytes;
  return options;
}

class FileChecker {
 public:
  FileChecker(const CompileDatabase* database, const TrailingArguments& clang_flags)
      : database_(database), clang_flags_(clang_flags), own_flags_(read_build_flags(clang_flags, fs::current_path())) {
    if (!architecture.empty()) own_flags_.architecture = canonical_architecture(architecture);
  }

  frontend::Outcome check(const fs::path& file) const {
    std::optional<BuildFlags> flags = database_ ? database_->find(file) : std::nullopt;
    if (!flags) flags = guess_build_flags(read_file(file));
    if (own_flags_.architecture) flags->architecture = own_flags_.architecture;
    append(flags->language, own_flags_.language);
    if (!flags->includes_cuda_headers || !own_flags_.includes_cuda_headers) return compile(file, *flags, {});

    const std::optional<fs::path> header = precompiled_cuda_headers(device_job(*flags));
    if (header) {
      frontend::Outcome outcome = compile(file, *flags, {"-Xclang", "-include-pch", "-Xclang", *header});
      if (outcome.status != Status::Failure || outcome.report.has_invalid_source) return outcome;
    }
    // The cached file may be damaged, or unfit for one of the user's flags.
    frontend::Outcome outcome = compile(file, *flags, kCudaHeaders);
    std::error_code ignored;
    if (header && outcome.status != Status::Failure) fs::remove(*header, ignored);
    return outcome;
  }

 private:
  frontend::Outcome compile(const fs::path& file, const BuildFlags& flags, const CommandLine& cuda_headers) const {
    CommandLine job = device_job(flags);
    // Clang's own warnings are the build's business, other than for a misspelt attribute.
    append(job, {"-fsyntax-only", "-ferror-limit=0", "-Wno-everything", "-Wunknown-attributes",
                 llvm::errs().has_colors() ? "-fcolor-diagnostics" : "-fno-color-diagnostics"});
    append(job, cuda_headers);
    append(job, flags.includes);
    llvm::copy_if(clang_flags_, std::back_inserter(job), [](llvm::StringRef flag) {
      return !flag.starts_with("--cuda-gpu-arch=") && !flag.starts_with("--offload-arch=");
    });
    job.push_back(as_operand(file));
    return frontend::compile(job, options_);
  }

  const CompileDatabase* database_;
  const TrailingArguments& clang_flags_;
  BuildFlags own_flags_;
  frontend::Options options_ = plugin_options();
};

/// Prints each file's results as soon as those before it are out, so that the order never depends on timing.
class Progress {
 public:
  explicit Progress(const std::vector<CheckedFile>& files) : files_(files), is_done_(files.size()) {}

  void finish(const CheckedFile& file) {
    const std::scoped_lock guard(mutex_);
    const bool is_terminal = llvm::errs().is_displayed() && files_.size() > 1;
    if (is_terminal) llvm::errs() << "\r\033[K";
    is_done_[&file - files_.data()] = true;
    ++done_;
    for (; printed_ < files_.size() && is_done_[printed_]; ++printed_) {
      const CheckedFile& next = files_[printed_];
      if (!is_terminal && files_.size() > 1) count(printed_ + 1, next) << "\n";
      if (format == "text" || next.outcome.status == Status::Failure) llvm::errs() << next.outcome.log;
      if (format == "text") print_verdicts(next, llvm::outs());
      llvm::outs().flush();
    }
    if (is_terminal && done_ < files_.size()) count(done_, file);
  }

 private:
  llvm::raw_ostream& count(std::size_t done, const CheckedFile& file) const {
    return llvm::errs() << "[" << done << "/" << files_.size() << "] " << file.path.filename().string();
  }

  const std::vector<CheckedFile>& files_;
  std::vector<bool> is_done_;
  std::size_t done_ = 0;
  std::size_t printed_ = 0;
  std::mutex mutex_;
};

std::vector<CheckedFile> files_to_check(const CompileDatabase* database) {
  std::vector<fs::path> names(paths.begin(), paths.end());
  if (names.empty() && !database) throw std::runtime_error("name a file to check, or a build folder with -p");
  if (names.empty()) names = database->cuda_files();
  if (names.empty()) throw std::runtime_error("the compile database in '" + build_folder + "' lists no CUDA file");
  std::vector<CheckedFile> files;
  for (const fs::path& name : names) {
    require_file(name);
    files.push_back({name});
  }
  return files;
}

int run(const TrailingArguments& clang_flags) {
  if (format != "text" && format != "json" && format != "sarif") {
    throw std::runtime_error("--format takes text, json or sarif, not '" + format + "'");
  }
  const auto database = build_folder.empty() ? nullptr : std::make_unique<CompileDatabase>(build_folder.getValue());
  const FileChecker checker(database.get(), clang_flags);
  std::vector<CheckedFile> files = files_to_check(database.get());
  require_cuda_toolkit();

  Progress progress(files);
  for_each_in_parallel(files, [&](CheckedFile& file) {
    file.outcome = checker.check(file.path);
    progress.finish(file);
  });

  const auto any = [&](Status status) {
    return llvm::any_of(files, [&](const CheckedFile& file) { return file.outcome.status == status; });
  };
  const auto has_kernels = [](const CheckedFile& file) {
    return !file.outcome.report.kernels.empty() || !file.outcome.report.unchecked.empty();
  };
  if (!kernel.empty() && !any(Status::Failure) && llvm::none_of(files, has_kernels)) {
    throw std::runtime_error("there is no kernel named '" + kernel + "'");
  }
  if (format == "text") print_totals(files, llvm::outs());
  if (format == "json") llvm::outs() << to_json(files);
  if (format == "sarif") llvm::outs() << to_sarif(files);
  return any(Status::Failure) ? kFailure : any(Status::KernelErrors) ? kKernelErrors : kSuccess;
}

}  // namespace
}  // namespace oxide::cli
