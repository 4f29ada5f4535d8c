// All that the plugin found in one source file. It outlives the compiler, and names none of Clang's types.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "manifest/model.hpp"
#include "rules/ids.hpp"

namespace oxide::frontend {

/// Lines and columns count from 1, and columns count bytes.
struct Place {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  /// The column in Unicode characters.
  unsigned character = 0;
};

struct Note {
  Place place;
  std::string message;
  /// Text to insert at `place`, if the note offers a fix.
  std::string insertion;
};

struct Finding {
  rules::Id id;
  bool is_error = true;
  Place place;
  /// Without the id.
  std::string message;
  std::vector<Note> notes;
  /// The launch that shows a fault, as values of `blockDim.x`, `n`, `a.len()` and so on.
  std::vector<std::pair<std::string, std::int64_t>> witness;
};

struct KernelReport {
  std::string name;
  Place place;
  manifest::Verdict verdict = manifest::Verdict::Unproven;
  /// The time spent on it after parsing, with an equal share of the work done for the whole file.
  double milliseconds = 0;
  std::vector<Finding> findings;
};

/// A kernel template that the file never instantiates.
struct UncheckedTemplate {
  std::string name;
  Place place;
};

struct Report {
  std::vector<KernelReport> kernels;
  /// What lies in no kernel.
  std::vector<Finding> findings;
  std::vector<UncheckedTemplate> unchecked;
  /// Of the oxide kernels. Lowering adds to it, so it is shared with the passes.
  std::shared_ptr<manifest::Manifest> manifest = std::make_shared<manifest::Manifest>();
  /// Whether the file defines a function for the host, which a device compilation leaves out.
  bool has_host_code = false;
  /// Whether Clang found errors of its own, so that some kernels may be missing.
  bool has_invalid_source = false;
  bool has_errors = false;
};

}  // namespace oxide::frontend
