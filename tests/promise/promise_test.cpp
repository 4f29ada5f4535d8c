// Programs with no `unsafe` that try to race or to leave their bounds. None may succeed.
//
// In a .programs file, "== title" starts a program, which oxide must refuse. With "== title: ill-formed", C++ itself
// may. With "== title: n=5 gridDim.x=2" it may also compile, but that launch must then be refused or trap cleanly.
#include <catch2/catch.hpp>
#include <fstream>
#include <sstream>

#include "jit.hpp"
#include "trial.hpp"

namespace {

using namespace oxide;

constexpr const char* kPrelude = R"(#include <oxide/device.hpp>
using namespace oxide;
using namespace oxide::thread;
#define KERNEL [[oxide::kernel]] void k
#define KERNEL_64 [[oxide::kernel, oxide::block(64)]] void k
)";

struct Program {
  std::string title, attack, source;
};

std::vector<Program> read_programs(const std::string& file) {
  std::vector<Program> programs;
  std::ifstream in(OXIDE_FOLDER "/" + file);
  int number = 0;
  for (std::string line; ++number, std::getline(in, line);) {
    if (!line.starts_with("== ")) {
      programs.back().source += line + "\n";
      continue;
    }
    const std::size_t colon = line.rfind(": ");
    programs.push_back({line.substr(3, colon - 3), colon == std::string::npos ? "" : line.substr(colon + 2),
                        kPrelude + ("#line " + std::to_string(number + 1) + " \"" + file + "\"\n")});
  }
  return programs;
}

test::Trial attack_on(const manifest::Kernel& kernel, const std::string& attack) {
  std::vector<std::pair<std::string, std::int64_t>> values;
  std::istringstream words(attack);
  for (std::string word; words >> word;) {
    const std::size_t equals = word.find('=');
    values.emplace_back(word.substr(0, equals), std::stoll(word.substr(equals + 1), nullptr, 0));
  }
  return test::witness_trial(kernel, values);
}

/// Empty if the program was stopped.
std::string escape_of(const Program& program) {
  const test::TemporaryFile source(program.source);
  const frontend::Outcome outcome = test::run_device_pass(source.path(), {"-fsyntax-only", "-w"});
  if (outcome.status == frontend::Status::KernelErrors) return "";
  const bool may_be_ill_formed = program.attack == "ill-formed";
  if (outcome.status == frontend::Status::Failure)
    return may_be_ill_formed ? "" : "it is not valid C++:\n" + outcome.log;
  if (program.attack.empty() || may_be_ill_formed) return "it compiles";

  const manifest::Kernel& kernel = outcome.report.manifest->kernels.at(0);
  const test::Trial trial = attack_on(kernel, program.attack);
  if (!test::is_admitted(kernel, trial)) return "";
  if (!test::is_small(kernel, trial)) return "the contract admits the launch";
  const test::JitModule module(source.path(), {.sanitize = true, .optimize = false}, {"-w"});
  const std::optional<cpu::Fault> fault = test::run(module.image(), kernel, trial);
  return !fault ? "the launch runs to its end" : test::breaks_promise(*fault) ? fault->message : "";
}

}  // namespace

TEST_CASE("no program gets round the promise") {
  const std::string file = GENERATE("casts.programs", "control.programs", "indices.programs", "library.programs",
                                    "objects.programs", "reasoning.programs");
  const std::vector<Program> programs = read_programs(file);
  REQUIRE(!programs.empty());
  for (const Program& program : programs) {
    INFO(file << ": " << program.title);
    const std::string escape = escape_of(program);
    INFO(escape);
    CHECK(escape.empty());
  }
}

TEST_CASE("a program that nothing stops counts as an escape") {
  const std::string source = std::string(kPrelude) + "KERNEL(Slice<int> a) { a[index_1d()] = 1; }";
  CHECK(escape_of({.source = source}) == "it compiles");
  CHECK(escape_of({.attack = "blockDim.x=4", .source = source}) == "the launch runs to its end");
}
