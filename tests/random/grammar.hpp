// Random text from a grammar whose choices include near misses. kernels.grammar explains the notation.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace oxide::test {

class Grammar {
 public:
  explicit Grammar(std::string_view text);

  /// The same text for the same seed, on every machine. Each choice that has near misses takes one so often.
  std::string expand(const std::string& rule, std::uint64_t seed, unsigned miss_percent) const;

 private:
  class Expansion;

  /// Near misses start with '!'.
  std::map<std::string, std::vector<std::string>, std::less<>> rules_;
};

}  // namespace oxide::test
