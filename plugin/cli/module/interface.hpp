// What a module offers its host program, over all its source files and architectures.
#pragma once

#include <cstdint>

#include "manifest/model.hpp"

namespace oxide::cli {

/// Adds what is not there yet. Throws if the two describe one kernel, type or constant in different ways.
void merge_into(manifest::Manifest& whole, const manifest::Manifest& part);

/// Changes whenever a header that was generated for the old manifest would launch the new code wrongly.
std::uint64_t interface_hash(const manifest::Manifest& manifest);

/// The part of its contract that the kernel's author wrote, in words.
std::vector<std::string> declared_terms(const manifest::Kernel& kernel);

/// The name of the kernel's method: its own, or where namespaces share that, the qualified one with `_` for `::`.
/// Empty for a template instantiation that was not exported.
std::string method_name(const manifest::Kernel& kernel, const manifest::Manifest& manifest);
std::string method_name(const manifest::Constant& constant, const manifest::Manifest& manifest);

}  // namespace oxide::cli
