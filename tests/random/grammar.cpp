#include "grammar.hpp"

#include <algorithm>
#include <cctype>
#include <random>
#include <sstream>
#include <stdexcept>

namespace oxide::test {
namespace {

/// Past this depth every choice is the first, which must lead to an end.
constexpr int kMaxDepth = 7;

using Bindings = std::map<std::string, std::string, std::less<>>;

std::string_view take(std::string_view& text, std::size_t count) {
  const std::string_view front = text.substr(0, count);
  text.remove_prefix(front.size());
  return front;
}

std::string_view take_name(std::string_view& text) {
  return take(text, std::ranges::find_if(text, [](char c) { return !std::isalnum(c) && c != '_'; }) - text.begin());
}

/// Takes a bracketed group, and gives its parts between top-level bars.
std::vector<std::string> take_group(std::string_view& text, std::string_view open, std::string_view close) {
  std::vector<std::string> parts(1);
  take(text, open.size());
  for (int depth = 1; !text.empty();) {
    const bool opens = text.starts_with(open), closes = text.starts_with(close);
    const std::string_view piece = take(text, opens ? open.size() : closes ? close.size() : 1);
    depth += opens - closes;
    if (depth == 0) return parts;
    if (depth == 1 && piece == "|" && open != "(") {
      parts.emplace_back();
    } else {
      parts.back() += piece;
    }
  }
  throw std::invalid_argument("the grammar lacks a " + std::string(close));
}

}  // namespace

class Grammar::Expansion {
 public:
  Expansion(const Grammar& grammar, std::uint64_t seed, unsigned miss_percent)
      : grammar_(grammar), random_(seed), miss_percent_(miss_percent) {}

  std::string rule(std::string_view name, Bindings bindings, int depth) {
    const auto found = grammar_.rules_.find(name);
    if (found == grammar_.rules_.end()) throw std::invalid_argument("the grammar has no rule " + std::string(name));
    return text(choose(found->second, depth), bindings, depth + 1);
  }

 private:
  std::string_view choose(const std::vector<std::string>& choices, int depth) {
    std::vector<std::string_view> right, missed;
    for (const std::string_view choice : choices) {
      choice.starts_with('!') ? missed.push_back(choice.substr(1)) : right.push_back(choice);
    }
    if (!missed.empty() && random_() % 100 < miss_percent_) return missed[random_() % missed.size()];
    return right[depth > kMaxDepth ? 0 : random_() % right.size()];
  }

  std::string text(std::string_view rest, Bindings& bindings, int depth) {
    std::string result;
    while (!rest.empty()) {
      if (rest.starts_with("{{")) {
        const std::vector<std::string> choices = take_group(rest, "{{", "}}");
        result += text(choose(choices, 0), bindings, depth);
      } else if (rest.starts_with('@')) {
        take(rest, 1);
        const std::string_view name = take_name(rest);
        const std::string argument = rest.starts_with('(') ? text(take_group(rest, "(", ")")[0], bindings, depth) : "";
        Bindings inner = bindings;
        inner["1"] = argument;
        result += rule(name, std::move(inner), depth);
      } else if (rest.starts_with('$')) {
        take(rest, 1);
        const std::string name(take_name(rest));
        if (!bindings.contains(name)) bindings.emplace(name, rule(name, bindings, depth));
        result += bindings[name];
      } else {
        result += take(rest, 1);
      }
    }
    return result;
  }

  const Grammar& grammar_;
  std::mt19937_64 random_;
  unsigned miss_percent_;
};

Grammar::Grammar(std::string_view text) {
  std::istringstream lines{std::string(text)};
  std::vector<std::string>* choices = nullptr;
  for (std::string line; std::getline(lines, line);) {
    if (line.empty() || line.starts_with('#')) continue;
    const std::string rest = line.substr(std::min<std::size_t>(2, line.size()));
    if (std::isalpha(line[0])) {
      const std::size_t colon = line.find(':');
      choices = &rules_[line.substr(0, colon)];
      if (colon + 1 < line.size()) choices->push_back(line.substr(colon + 2));
    } else if (!choices) {
      throw std::invalid_argument("the grammar must start with a rule");
    } else if (line[0] == ' ') {
      choices->back() += "\n" + rest;
    } else {
      choices->push_back(line[0] == '!' ? "!" + rest : rest);
    }
  }
}

std::string Grammar::expand(const std::string& rule, std::uint64_t seed, unsigned miss_percent) const {
  return Expansion(*this, seed, miss_percent).rule(rule, {}, 0);
}

}  // namespace oxide::test
