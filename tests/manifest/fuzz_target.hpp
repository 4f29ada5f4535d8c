#pragma once

#include <string_view>

/// Gives the text to the parsers of manifests and of conditions, and returns whether either accepts it.
/// Throws std::runtime_error if what they accept does not survive being written and read again.
bool exercise_parsers(std::string_view text);
