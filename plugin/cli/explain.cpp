#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/WithColor.h>

#include <stdexcept>

#include "cli/command.hpp"
#include "cli/files.hpp"
#include "cli/toolchain.hpp"
#include "rules/ids.hpp"

namespace oxide::cli {
namespace {

namespace cl = llvm::cl;

int run(const TrailingArguments& trailing);

Command command({.name = "explain",
                 .usage = "[ID]",
                 .summary = "Print a diagnostic's page of the manual, or list the diagnostics",
                 .examples = "oxide explain oxide-race",
                 .run = run});
cl::opt<std::string> wanted(cl::Positional, cl::sub(command), cl::desc("ID"));

void print_page(llvm::StringRef page) {
  bool is_code = false;
  for (const llvm::StringRef line : llvm::split(page.rtrim(), '\n')) {
    is_code ^= line.starts_with("```");
    if (!is_code && line.starts_with("#")) {
      llvm::WithColor(llvm::outs(), llvm::raw_ostream::SAVEDCOLOR, true) << line;
    } else if (is_code || line.starts_with("```")) {
      llvm::WithColor(llvm::outs(), llvm::raw_ostream::CYAN) << line;
    } else {
      llvm::outs() << line;
    }
    llvm::outs() << "\n";
  }
}

int run(const TrailingArguments& /*trailing*/) {
  if (wanted.empty()) {
    for (const rules::IdInfo& id : rules::kIds) llvm::outs() << llvm::formatv("{0,-25}{1}\n", id.name, id.summary);
    return kSuccess;
  }
  // As it stands in a message, or without its prefix.
  const std::string name = llvm::StringRef(wanted).trim("[]").lower();
  for (const rules::IdInfo& id : rules::kIds) {
    if (id.name != name && id.name != "oxide-" + name) continue;
    print_page(read_file(prefix() / "share/oxide/docs/diagnostics" / (std::string(id.name) + ".md")));
    return kSuccess;
  }
  throw std::runtime_error("there is no diagnostic '" + wanted + "'; 'oxide explain' lists them");
}

}  // namespace
}  // namespace oxide::cli
