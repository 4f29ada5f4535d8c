#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>

#include "cli/command.hpp"
#include "cli/files.hpp"
#include "cli/toolchain.hpp"

namespace oxide::cli {
namespace {

namespace cl = llvm::cl;
namespace fs = std::filesystem;

int run(const TrailingArguments&);

Command command({.name = "new",
                 .usage = "NAME",
                 .summary = "Start a project that builds, runs and is set up for the editor",
                 .examples = "oxide new hello && cd hello && oxide run kernels.cu main.cpp",
                 .run = run});
cl::opt<std::string> name(cl::Positional, cl::sub(command));

void replace_all(std::string& text, llvm::StringRef from, llvm::StringRef to) {
  text = llvm::join(llvm::split(text, from), to);
}

/// For the inside of a quoted string. JSON and Lua need the same escapes.
std::string escaped(std::string text) {
  replace_all(text, "\\", "\\\\");
  replace_all(text, "\"", "\\\"");
  replace_all(text, "\n", "\\n");
  return text;
}

/// A name that CMake takes for a target, and that neither it nor the starter project uses already.
std::string target_name(std::string text) {
  std::ranges::replace_if(text, [](char c) { return !llvm::isAlnum(c) && c != '-'; }, '_');
  const bool is_taken = llvm::is_contained({"all", "clean", "help", "install", "package", "test", "kernels"}, text);
  return is_taken ? text + "_app" : text;
}

void fill(const fs::path& folder, const std::string& target) {
  std::string cmake_prefix = escaped(prefix());
  replace_all(cmake_prefix, "$", "\\$");
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(starter_folder())) {
    if (entry.is_directory()) continue;
    std::string text = read_file(entry.path());
    replace_all(text, "@NAME@", target);
    replace_all(text, "@PREFIX@", entry.path().filename() == "CMakeLists.txt" ? cmake_prefix : escaped(prefix()));
    const fs::path file = folder / entry.path().lexically_relative(starter_folder());
    make_folder(file.parent_path());
    write_file(file, text);
  }
}

int run(const TrailingArguments&) {
  if (name.empty()) throw std::runtime_error("give the project a name, as in: oxide new hello");
  const fs::path folder = (fs::absolute(name.getValue()) / "").lexically_normal().parent_path();
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw std::runtime_error("'" + name + "' exists already; choose another name");
  }
  fill(folder, target_name(folder.filename()));
  llvm::outs() << "Created '" << name << "'. In that folder, run:\n\n  oxide run kernels.cu main.cpp\n\n"
               << "Its README.md shows the CMake build, which the editor needs for main.cpp.\n";
  return kSuccess;
}

}  // namespace
}  // namespace oxide::cli
