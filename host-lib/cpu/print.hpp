#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace oxide::cpu {

struct Printed {
  std::string text;
  int arguments = 0;
};

/// Formats as a GPU's `vprintf` does: the arguments are promoted, and packed each at its own alignment.
Printed format_message(std::string_view format, const std::byte* arguments);

}  // namespace oxide::cpu
