// The manifest as JSON, in the form that schema.json publishes.
#pragma once

#include <string>
#include <string_view>

#include "manifest/model.hpp"

namespace oxide::manifest {

/// The same bytes for the same manifest. Text that is not UTF-8 gets replacement characters.
std::string to_json(const Manifest& manifest);

/// Reads every format up to `kFormat`, and ignores keys that it does not know. In the result, each scalar and region
/// lies inside its kernel's arguments. Throws std::invalid_argument, naming the place and the cause.
Manifest from_json(std::string_view text);

/// As the manifest spells them.
std::string_view to_string(Access access);
std::string_view to_string(ParamKind kind);
std::string_view to_string(Verdict verdict);

}  // namespace oxide::manifest
