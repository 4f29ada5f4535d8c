// The results of `oxide check`, in each of its formats.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "frontend/compile.hpp"

namespace llvm {
class raw_ostream;
}  // namespace llvm

namespace oxide::cli {

struct CheckedFile {
  std::filesystem::path path;
  frontend::Outcome outcome;
};

/// A line for each kernel. The diagnostics themselves are in the outcome's log.
void print_verdicts(const CheckedFile& file, llvm::raw_ostream& out);
void print_totals(const std::vector<CheckedFile>& files, llvm::raw_ostream& out);

std::string to_json(const std::vector<CheckedFile>& files);
std::string to_sarif(const std::vector<CheckedFile>& files);

}  // namespace oxide::cli
