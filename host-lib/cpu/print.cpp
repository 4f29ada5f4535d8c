#include "cpu/print.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace oxide::cpu {
namespace {

bool is_one_of(char character, std::string_view set) { return set.find(character) != std::string_view::npos; }

class Formatter {
 public:
  explicit Formatter(const std::byte* arguments) : arguments_(arguments) {}

  Printed format(std::string_view rest) {
    for (std::size_t start = rest.find('%'); start != std::string_view::npos; start = rest.find('%')) {
      const std::size_t end = rest.find_first_not_of("-+ #0123456789.*hlzjt", start + 1);
      if (end == std::string_view::npos) break;
      printed_.text += rest.substr(0, start);
      convert(rest.substr(start, end - start), rest[end]);
      rest.remove_prefix(end + 1);
    }
    printed_.text += rest;
    return std::move(printed_);
  }

 private:
  template <class T>
  T next() {
    offset_ = (offset_ + alignof(T) - 1) / alignof(T) * alignof(T);
    T value;
    std::memcpy(static_cast<void*>(&value), arguments_ + offset_, sizeof(T));
    offset_ += sizeof(T);
    ++printed_.arguments;
    return value;
  }

  template <class T>
  void append(const std::string& specifier) {
    const T value = next<T>();
    std::string text(std::max(std::snprintf(nullptr, 0, specifier.c_str(), value), 0), '\0');
    std::snprintf(text.data(), text.size() + 1, specifier.c_str(), value);
    printed_.text += text;
  }

  void convert(std::string_view options, char conversion) {
    std::string specifier;
    for (const char option : options) specifier += option == '*' ? std::to_string(next<int>()) : std::string(1, option);
    specifier += conversion;

    if (is_one_of(conversion, "diouxX") && options.find_first_of("lzjt") != std::string_view::npos) {
      append<long long>(specifier);
    } else if (is_one_of(conversion, "diouxXc")) {
      append<int>(specifier);
    } else if (is_one_of(conversion, "aAeEfFgG")) {
      append<double>(specifier);
    } else if (is_one_of(conversion, "sp")) {
      append<const char*>(specifier);
    } else {
      printed_.text += conversion == '%' ? "%" : specifier;
    }
  }

  const std::byte* arguments_;
  std::size_t offset_ = 0;
  Printed printed_;
};

}  // namespace

Printed format_message(std::string_view format, const std::byte* arguments) {
  return Formatter(arguments).format(format);
}

}  // namespace oxide::cpu
