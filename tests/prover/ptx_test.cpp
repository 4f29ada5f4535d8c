#include "ir/ptx.hpp"

#include <catch2/catch.hpp>
#include <random>

namespace oxide::ir {

using Words = std::vector<std::string>;

TEST_CASE("inline PTX is split into instructions") {
  const auto parsed =
      parse_ptx("$( .reg .pred p; // a; b\n @!p ld.global.v2.f32 $($0, $1$), [$2 + 8]; /* c; */ trap; $)");
  REQUIRE(parsed);
  REQUIRE(parsed->size() == 2);
  CHECK(parsed->front().predicated);
  CHECK(parsed->front().words == Words{"ld", "global", "v2", "f32"});
  CHECK(parsed->front().operands == Words{"{$0,$1}", "[$2+8]"});
  CHECK(parsed->back().opcode() == "trap");
}

TEST_CASE("labels and directives are not understood") {
  CHECK_FALSE(parse_ptx("again: add.s32 $0, $0, 1; bra again;"));
  CHECK_FALSE(parse_ptx(".shared .b32 hidden; mov.u32 $0, hidden;"));
}

TEST_CASE("no damage to a store makes it pass for arithmetic") {
  const std::string intact = "{ .reg .b32 t; add.s32 t, $1, 1; st.global.b32 [$0], t; }";
  const std::string noise = " \n;,.:{}()[]$%@/*0a";
  std::minstd_rand random(1);
  for (int round = 0; round < 20'000; ++round) {
    std::string text = intact;
    for (unsigned edits = random() % 4; edits > 0; --edits)
      text.insert(random() % text.size(), 1, noise[random() % noise.size()]);
    for (const PtxInstruction& instruction : parse_ptx(text).value_or(std::vector<PtxInstruction>{})) {
      REQUIRE_FALSE(instruction.words.empty());
      const bool has_address = std::ranges::any_of(
          instruction.operands, [](const std::string& operand) { return operand.find('[') != std::string::npos; });
      REQUIRE_FALSE((has_address && is_register_arithmetic(instruction)));
    }
  }
}

}  // namespace oxide::ir
