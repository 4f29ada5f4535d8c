#include "fuzz_target.hpp"

#include <algorithm>
#include <stdexcept>

#include "manifest/condition.hpp"
#include "manifest/json.hpp"

namespace {

using namespace oxide::manifest;

template <class Read, class Write>
void require_stable(const std::string& written, Read read, Write write) {
  try {
    if (write(read(written)) == written) return;
  } catch (const std::invalid_argument& error) {
    throw std::runtime_error(std::string("cannot read what was written: ") + error.what());
  }
  throw std::runtime_error("changed when read and written again: " + written);
}

void evaluate(std::string_view text, const std::vector<Scalar>& scalars, std::size_t argument_bytes) {
  const Condition condition(text, scalars);
  for (const std::byte fill : {std::byte{0}, std::byte{0x80}, std::byte{0xff}}) {
    const std::vector<std::byte> arguments(argument_bytes, fill);
    condition.holds(arguments.data(), {});
    condition.describe_values(arguments.data(), {});
  }
}

void exercise_condition(std::string_view text) {
  const auto print = [](const Expression& expression) { return to_string(expression); };
  const std::string printed = print(parse_expression(text));
  if (printed.size() <= kMaxExpressionLength) require_stable(printed, parse_expression, print);
  evaluate(text, {{"n", 0, 4, true}, {"m", 4, 2, false}, {"a.len()", 8, 8, false}}, 16);
}

void exercise_manifest(std::string_view text) {
  const Manifest manifest = from_json(text);
  require_stable(to_json(manifest), from_json, to_json);
  for (const Kernel& kernel : manifest.kernels) {
    std::size_t bytes = 0;
    for (const Param& param : kernel.params) bytes = std::max<std::size_t>(bytes, param.offset + param.size);
    if (bytes > 1 << 16) continue;
    for (const std::string& condition : kernel.contract.expects) evaluate(condition, kernel.scalars, bytes);
    for (const Clause& clause : kernel.contract.inferred) evaluate(clause.condition, kernel.scalars, bytes);
  }
}

bool accepts(void (*exercise)(std::string_view), std::string_view text) {
  try {
    exercise(text);
    return true;
  } catch (const std::invalid_argument&) {
    return false;
  }
}

}  // namespace

bool exercise_parsers(std::string_view text) {
  return accepts(exercise_condition, text) || accepts(exercise_manifest, text);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  exercise_parsers({data, size});
  return 0;
}
