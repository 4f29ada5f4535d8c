#include "manifest/json.hpp"

#include <catch2/catch.hpp>
#include <fstream>
#include <random>
#include <sstream>

#include "fuzz_target.hpp"

namespace {

using namespace oxide::manifest;
using Catch::Contains;

/// Written by release 0.1. It must never be edited: every later release has to read it.
std::string stored() { return (std::ostringstream() << std::ifstream("stored/format-1.json").rdbuf()).str(); }

Manifest read_changed(const std::string& from, const std::string& to) {
  std::string text = stored();
  return from_json(text.replace(text.find(from), from.size(), to));
}

std::string mutated(std::string text, std::mt19937& random) {
  constexpr std::string_view kCharacters = "0123456789-+*/%<>=!&|()[]{}\",.: \\nma\xc3\xff";
  for (unsigned edits = 1 + random() % 3; edits > 0 && !text.empty(); --edits) {
    const std::size_t place = random() % text.size();
    const std::string copied = text.substr(random() % text.size(), random() % 12);
    text.replace(place, random() % 3,
                 random() % 2 ? copied : std::string(1, kCharacters[random() % kCharacters.size()]));
  }
  return text;
}

}  // namespace

TEST_CASE("a stored manifest of format 1 opens") {
  const Manifest manifest = from_json(stored());
  REQUIRE(manifest.kernels.size() == 1);
  const Kernel& kernel = manifest.kernels[0];
  CHECK(kernel.name == "image::blur");
  CHECK(kernel.params.at(1).kind == ParamKind::DisjointSlice);
  CHECK(kernel.params.at(1).access == Access::Write);
  CHECK_FALSE(kernel.params.at(2).access);
  CHECK(kernel.scalars.at(4).is_signed);
  CHECK(kernel.regions.at(1).length_offset == 24);
  CHECK(kernel.launch_bounds->min_blocks == 2);
  CHECK(kernel.cluster == Extents{4, 1, 1});
  CHECK(kernel.contract.block == Extents{256, 1, 1});
  CHECK(kernel.contract.expects.at(0) == "shape.width > 0");
  CHECK(kernel.contract.inferred.at(0).condition == "shape.width * shape.height <= 2147483647");
  CHECK(kernel.verdict == Verdict::Trusted);
  CHECK(kernel.unsafe.at(0).line == 12);
  CHECK(manifest.types.at(0).fields.at(1).offset == 4);
  CHECK(manifest.constants.at(0).count == 9);
}

TEST_CASE("writing keeps every value that was read") { CHECK(to_json(from_json(stored())) == stored()); }

TEST_CASE("users' text stays text") {
  const std::string text = std::string("\"}], \\ \n\r\t\x1b größe") + '\0';
  CHECK(from_json(to_json({.kernels = {{.doc = text}}})).kernels.at(0).doc == text);
  CHECK(from_json(to_json({.kernels = {{.doc = "a\xff"}}})).kernels.at(0).doc == "a\uFFFD");
}

TEST_CASE("unknown keys and a byte-order mark are ignored") {
  CHECK(to_json(read_changed("{", "\xEF\xBB\xBF{\"later\": [1, {}],")) == stored());
}

TEST_CASE("a bad manifest is refused, with the place and the cause") {
  CHECK_THROWS_WITH(from_json(stored().substr(0, 100)), Contains("not JSON"));
  CHECK_THROWS_WITH(from_json("[]"), "manifest must be an object");
  CHECK_THROWS_WITH(from_json(std::string(100'000, '[')), Contains("nested too deeply"));
  CHECK_THROWS_WITH(read_changed("\"format\": 1", "\"format\": 99"), Contains("has format 99"));
  CHECK_THROWS_WITH(read_changed("\"contract\"", "\"contact\""), "manifest.kernels[0] has no key 'contract'");
  CHECK_THROWS_WITH(read_changed("\"trusted\"", "\"fine\""), Contains("kernels[0].verdict must be one of"));
  CHECK_THROWS_WITH(read_changed("\"size\": 16", "\"size\": -16"), Contains("params[0].size must be a whole number"));
  CHECK_THROWS_WITH(read_changed("\"size\": 16", "\"size\": 4294967312"), Contains("fits 32 bits"));
  CHECK_THROWS_WITH(read_changed("\"cluster\": [", "\"cluster\": [1,"), Contains("three elements"));
  CHECK_THROWS_WITH(read_changed("\"rank\": 1", "\"rank\": 4"), Contains("at most 3"));
  CHECK_THROWS_WITH(read_changed("\"length_offset\": 24", "\"length_offset\": 36"), Contains("inside a parameter"));
  CHECK_THROWS_WITH(read_changed("\"element_alignment\": 4", "\"element_alignment\": 0"), Contains("power of two"));
}

TEST_CASE("damaged manifests and conditions are read faithfully or refused") {
  const std::string original = GENERATE(stored(), std::string("!(n * m + 1 < a.len() / -n) && n % 4 == 0 || m >= 2"));
  std::mt19937 random(1);
  int accepted = 0;
  constexpr int kRounds = 2000;
  for (int round = 0; round < kRounds; ++round) accepted += exercise_parsers(mutated(original, random));
  CHECK(accepted > kRounds / 50);
  CHECK(accepted < kRounds);
}
