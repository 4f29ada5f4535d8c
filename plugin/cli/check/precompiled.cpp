#include "cli/check/precompiled.hpp"

#include <clang/Basic/Version.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include <map>
#include <mutex>

#include "cli/check/device_job.hpp"
#include "cli/toolchain.hpp"
#include "frontend/compile.hpp"

namespace oxide::cli {
namespace {

namespace fs = std::filesystem;

/// Each takes about 10 MB, and each set of macros needs its own.
constexpr std::uint64_t kMaxCachedHeaders = 24;

std::string name_for(const CommandLine& job) {
  std::string key = llvm::join(job, "\n") + clang::getClangFullVersion();
  for (const fs::path& header : {cuda_root() / "include/cuda.h", prefix() / "include" / kCudaHeaders.back()}) {
    std::error_code missing;
    key += std::to_string(fs::last_write_time(header, missing).time_since_epoch().count());
  }
  // LLVM prunes only files with this prefix.
  return "llvmcache-" + llvm::utohexstr(llvm::xxh3_64bits(key)) + ".pch";
}

/// So that threads that want the same header make it once.
std::mutex& lock_for(const fs::path& header) {
  static std::mutex table_lock;
  static std::map<fs::path, std::mutex> locks;
  const std::scoped_lock guard(table_lock);
  return locks[header];
}

}  // namespace

std::optional<fs::path> precompiled_cuda_headers(const CommandLine& job) {
  llvm::SmallString<128> cache;
  if (!llvm::sys::path::cache_directory(cache)) return std::nullopt;
  const fs::path folder = fs::path(cache.str().str()) / "oxide";
  fs::path header = folder / name_for(job);
  const std::scoped_lock guard(lock_for(header));
  std::error_code error;
  if (fs::exists(header, error)) return header;
  fs::create_directories(folder, error);
  if (error) return std::nullopt;

  llvm::pruneCache(folder.string(), {.Interval = std::chrono::seconds(0), .MaxSizeFiles = kMaxCachedHeaders - 1});
  // Clang writes the file under another name, and renames it when it is whole.
  CommandLine command = job;
  append(command, kCudaHeaders);
  append(command, {"-S", "-Xclang", "-emit-pch", "-fpch-instantiate-templates", "-o", header, "/dev/null"});
  if (frontend::compile(command).status != frontend::Status::Success) return std::nullopt;
  return header;
}

}  // namespace oxide::cli
