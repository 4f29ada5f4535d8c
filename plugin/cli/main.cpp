#include <llvm/ADT/STLExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/WithColor.h>

#include <algorithm>
#include <stdexcept>

#include "cli/command.hpp"

namespace oxide::cli {
namespace {

bool asks_for_help(llvm::StringRef argument) { return argument == "--help" || argument == "-h" || argument == "help"; }

Command& find_command(llvm::StringRef name) {
  const auto found = llvm::find_if(Command::all(), [&](const Command* command) { return command->getName() == name; });
  if (found == Command::all().end()) {
    throw std::runtime_error("there is no command '" + name.str() + "'; 'oxide --help' lists them");
  }
  return **found;
}

int dispatch(llvm::ArrayRef<const char*> arguments) {
  if (arguments.size() == 1 || (arguments.size() == 2 && asks_for_help(arguments[1]))) {
    print_overview();
    return arguments.size() == 1 ? kFailure : kSuccess;
  }
  if (llvm::StringRef(arguments[1]) == "--version") {
    llvm::outs() << "oxide " OXIDE_VERSION " (Clang " LLVM_VERSION_STRING ")\n";
    return kSuccess;
  }

  const auto own = arguments.take_until([](llvm::StringRef argument) { return argument == "--"; });
  const auto trailing = arguments.drop_front(std::min(own.size() + 1, arguments.size()));
  const bool help_comes_first = asks_for_help(arguments[1]);
  Command& command = find_command(arguments[help_comes_first ? 2 : 1]);
  if (help_comes_first || llvm::any_of(own, [](llvm::StringRef word) { return word == "--help" || word == "-h"; })) {
    command.print_help();
    return kSuccess;
  }
  if (!llvm::cl::ParseCommandLineOptions(own.size(), own.data(), "", &llvm::errs())) return kFailure;
  return command.info().run({trailing.begin(), trailing.end()});
}

}  // namespace
}  // namespace oxide::cli

int main(int argc, const char** argv) {
  const llvm::InitLLVM llvm_state(argc, argv);
  llvm::setBugReportMsg("This is a fault in oxide. Please report it, with the source file and the lines below.\n");
  try {
    return oxide::cli::dispatch({argv, argv + argc});
  } catch (const oxide::cli::CompileError& error) {
    llvm::errs() << error.what();
    return error.status;
  } catch (const std::exception& error) {
    llvm::WithColor::error(llvm::errs(), "oxide") << error.what() << "\n";
    return oxide::cli::kFailure;
  }
}
