#include <catch2/catch.hpp>
#include <limits>
#include <random>

#include "manifest/condition.hpp"

namespace {

using namespace oxide::manifest;
using Catch::Contains;

struct Arguments {
  std::int32_t n = 0;
  std::int8_t tiny = 0;
  std::uint16_t small = 0;
  std::uint64_t length = 0;
  std::int64_t wide = 0;

  const std::byte* bytes() const { return reinterpret_cast<const std::byte*>(this); }
};

const std::vector<Scalar> kScalars{{"n", 0, 4, true},
                                   {"shape.sizes[1]", 4, 1, true},
                                   {"view.extent(0)", 6, 2, false},
                                   {"a.len()", 8, 8, false},
                                   {"größe", 16, 8, true}};

bool holds(const std::string& text, const Arguments& arguments = {}, const LaunchShape& shape = {}) {
  return Condition(text, kScalars).holds(arguments.bytes(), shape);
}

std::string reprinted(const std::string& text) { return to_string(parse_expression(text)); }

std::string repeated(const std::string& text, std::size_t count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

}  // namespace

TEST_CASE("printing keeps only the parentheses that matter") {
  CHECK(reprinted("((a+b))*c<(d*e)") == "(a + b) * c < d * e");
  CHECK(reprinted("(a-b)-(c-d)") == "a - b - (c - d)");
  CHECK(reprinted("!(a<b)&&(c||d)||-(-e)!=0") == "!(a < b) && (c || d) || --e != 0");
  CHECK(reprinted(" a.b[2][3].len()\r\n>=\t007") == "a.b[2][3].len() >= 7");
}

TEST_CASE("a malformed condition names its place and cause") {
  CHECK_THROWS_WITH(parse_expression("a +"), Contains("expected a number, a name or '(' at column 4"));
  CHECK_THROWS_WITH(parse_expression("(a"), Contains("expected ')' at column 3"));
  CHECK_THROWS_WITH(parse_expression("a = b"), Contains("expected an operator at column 3"));
  CHECK_THROWS_WITH(parse_expression("18446744073709551616"), Contains("below 2^64"));
  for (const char* text : {"", "a.", "a[b]", "f(x)", "1.5", "a << 2", "a & b", "0x10"}) {
    CHECK_THROWS_AS(parse_expression(text), std::invalid_argument);
  }
}

TEST_CASE("conditions past the limits are refused") {
  CHECK_NOTHROW(parse_expression("1" + repeated("+1", kMaxExpressionDepth - 1)));
  CHECK_THROWS_WITH(parse_expression("1" + repeated("+1", kMaxExpressionDepth)), Contains("more than 256 levels"));
  CHECK_THROWS_WITH(parse_expression(repeated("(", 8000)), Contains("more than 256 levels"));
  CHECK_THROWS_WITH(parse_expression(repeated("!", 8000)), Contains("more than 256 levels"));
  CHECK_THROWS_WITH(parse_expression(repeated("a", kMaxExpressionLength + 1)), Contains("longer than 8192 bytes"));
}

TEST_CASE("names read the arguments and the launch") {
  const Arguments arguments{.n = -3, .tiny = -128, .small = 65535, .length = ~0ULL, .wide = -5};
  CHECK(holds("n == -3 && shape.sizes[1] == -128 && view.extent(0) == 65535 && größe == -5", arguments));
  CHECK(holds("a.len() == 18446744073709551615 && a.len() > n", arguments));
  const LaunchShape shape{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, 10};
  CHECK(holds("gridDim.x == 1 && gridDim.z == 3 && blockDim.y == 5 && clusterDim.z == 9", {}, shape));
  CHECK_FALSE(holds("shared_mem_bytes != 10", {}, shape));
  CHECK(Condition("n * n < blockDim.x + a.len()", kScalars).describe_values(arguments.bytes(), shape) ==
        "n = -3, blockDim.x = 4, a.len() = 18446744073709551615");
}

TEST_CASE("a name must have exactly one meaning") {
  CHECK_THROWS_WITH(holds("blockDim.w > 0"), Contains("'blockDim.w' is neither"));
  const std::vector<Scalar> odd{{"shared_mem_bytes", 0, 4}, {"three", 0, 3}};
  CHECK_THROWS_WITH(Condition("shared_mem_bytes > 0", odd), Contains("more than one meaning"));
  CHECK_THROWS_WITH(Condition("three > 0", odd), Contains("1, 2, 4 or 8 bytes"));
}

TEST_CASE("division is towards zero, and by zero breaks the clause") {
  CHECK(holds("-7 / 2 == -3 && -7 % 2 == -1 && 7 / -1 == -7 && 7 % -1 == 0"));
  CHECK_FALSE(holds("4 % n == 0"));
  CHECK_FALSE(holds("!(4 / n == 9)"));
  CHECK_FALSE(holds("4 / n == 0 || 1"));
  CHECK(holds("n == 0 || 4 % n == 0"));
}

TEST_CASE("nothing wraps") {
  const Arguments huge{.n = 65536, .length = 1ULL << 63, .wide = std::numeric_limits<std::int64_t>::min()};
  CHECK_FALSE(holds("n * n < 2147483648", huge));
  CHECK_FALSE(holds("a.len() * 2 == 0", huge));
  CHECK_FALSE(holds("a.len() * a.len() * 4 <= 0", huge));
  CHECK(holds("größe * a.len() * 2 / -1 > 0", huge));
  CHECK(holds("-(größe * a.len() * 2) > 0", huge));
  CHECK(holds("1 / (a.len() * a.len() * 4) == 0", huge));
}

TEST_CASE("the identities of the integers hold at every size") {
  std::mt19937_64 random(1);
  for (int round = 0; round < 300; ++round) {
    const auto draw = [&] { return (random() >> random() % 64) | 1; };
    const Arguments arguments{.length = draw(), .wide = static_cast<std::int64_t>(draw())};
    const std::string x = "(größe" + repeated(" * a.len()", random() % 5) + ")";
    const std::string y = "(a.len()" + repeated(" * größe", random() % 3) + ")";
    CAPTURE(arguments.length, arguments.wide, x, y);
    REQUIRE(holds(x + " / " + y + " * " + y + " + " + x + " % " + y + " == " + x, arguments));
    REQUIRE(holds("(" + x + " + 1) * (" + x + " - 1) + 1 == " + x + " * " + x, arguments));
    REQUIRE(holds(x + " < 0", arguments) == (arguments.wide < 0));
  }
}
