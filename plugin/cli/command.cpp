#include "cli/command.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/WithColor.h>

#include <algorithm>
#include <map>

namespace oxide::cli {
namespace {

std::vector<Command*>& registry() {
  static std::vector<Command*> commands;
  return commands;
}

llvm::raw_ostream& heading(llvm::StringRef text) {
  llvm::WithColor(llvm::outs(), llvm::raw_ostream::GREEN, /*Bold=*/true) << text;
  return llvm::outs();
}

void print_table(const std::map<std::string, llvm::StringRef>& rows) {
  std::size_t width = 0;
  for (const auto& row : rows) width = std::max(width, row.first.size());
  for (const auto& [name, description] : rows) {
    llvm::WithColor(llvm::outs(), llvm::raw_ostream::CYAN) << "  " << llvm::left_justify(name, width + 2);
    llvm::outs() << description << "\n";
  }
}

std::string spelling(const llvm::cl::Option& option) {
  const bool is_short = option.ArgStr.size() == 1;
  const std::string name = (is_short ? "-" : "--") + option.ArgStr.str();
  return option.ValueStr.empty() ? name : name + (is_short ? " " : "=") + option.ValueStr.str();
}

}  // namespace

Command::Command(const CommandInfo& info) : SubCommand(info.name, info.summary), info_(info) {
  registry().push_back(this);
}

const std::vector<Command*>& Command::all() { return registry(); }

void Command::print_help() {
  llvm::outs() << info_.summary << "\n\n";
  heading("Usage:") << " oxide " << info_.name << " " << info_.usage << "\n\n";
  std::map<std::string, llvm::StringRef> rows{{"--help", "Print this help"}};
  for (const auto& entry : OptionsMap) {
    if (entry.second->Subs.contains(this)) rows.emplace(spelling(*entry.second), entry.second->HelpStr);
  }
  heading("Options:") << "\n";
  print_table(rows);
  heading("\nExamples:") << "\n";
  for (const llvm::StringRef line : llvm::split(llvm::StringRef(info_.examples).trim(), '\n')) {
    llvm::outs() << "  " << line << "\n";
  }
}

void print_overview() {
  llvm::outs() << "CUDA kernels in C++, proved free of races, divergent barriers and out-of-bounds access\n\n";
  heading("Usage:") << " oxide COMMAND [OPTIONS]\n\n";
  std::map<std::string, llvm::StringRef> rows;
  for (const Command* command : Command::all()) rows.emplace(command->info().name, command->info().summary);
  heading("Commands:") << "\n";
  print_table(rows);
  heading("\nExamples:") << "\n  oxide run kernels.cu main.cpp\n  oxide check --help\n  oxide --version\n";
}

}  // namespace oxide::cli
