#include "manifest/json.hpp"

#include <algorithm>
#include <bit>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <utility>

#include "manifest/json_keys.hpp"

namespace oxide::manifest {
namespace {

using Json = nlohmann::ordered_json;

/// A manifest needs six levels. Copying a value recurses, so unlimited nesting could exhaust the stack.
constexpr int kMaxNesting = 32;

template <class T>
constexpr bool kIsOptional = requires(T value) { value.has_value(); };
template <class T>
constexpr bool kIsText = std::is_same_v<T, std::string>;
template <class T>
constexpr bool kIsList = std::ranges::range<T> && !kIsText<T>;

template <class T>
Json write(T& value) {
  if constexpr (kIsOptional<T>) {
    return value ? write(*value) : Json();
  } else if constexpr (std::is_enum_v<T>) {
    return to_string(value);
  } else if constexpr (kIsText<T> || std::is_integral_v<T>) {
    return value;
  } else if constexpr (kIsList<T>) {
    Json list = Json::array();
    for (auto& element : value) list.push_back(write(element));
    return list;
  } else {
    Json object;
    if constexpr (std::is_same_v<T, Manifest>) object["format"] = kFormat;
    list_keys(value, [&](const char* key, auto& member) { object[key] = write(member); });
    return object;
  }
}

void require(bool holds, const std::string& place, const char* expectation) {
  if (!holds) throw std::invalid_argument(place + " must " + expectation);
}

const Json& member(const Json& object, const char* key, const std::string& place) {
  require(object.is_object(), place, "be an object");
  const auto found = object.find(key);
  if (found == object.end()) throw std::invalid_argument(place + " has no key '" + key + "'");
  return *found;
}

template <class T>
void read(const Json& json, T& value, const std::string& place) {
  if constexpr (kIsOptional<T>) {
    if (!json.is_null()) read(json, value.emplace(), place);
  } else if constexpr (std::is_enum_v<T>) {
    constexpr auto kNames = spellings(T{});
    const auto found = std::ranges::find(kNames, json.is_string() ? json.get<std::string>() : "");
    require(found != kNames.end(), place, "be one of the words that the schema lists");
    value = static_cast<T>(found - kNames.begin());
  } else if constexpr (kIsText<T>) {
    require(json.is_string(), place, "be a string");
    value = json.get<std::string>();
  } else if constexpr (std::is_same_v<T, bool>) {
    require(json.is_boolean(), place, "be true or false");
    value = json.get<bool>();
  } else if constexpr (std::is_integral_v<T>) {
    require(json.is_number_unsigned() && std::in_range<T>(json.get<std::uint64_t>()), place,
            "be a whole number that is not negative and fits 32 bits");
    value = static_cast<T>(json.get<std::uint64_t>());
  } else if constexpr (kIsList<T>) {
    require(json.is_array(), place, "be an array");
    if constexpr (!std::is_same_v<T, Extents>) value.resize(json.size());
    require(json.size() == value.size(), place, "have three elements");
    for (std::size_t i = 0; i < value.size(); ++i) read(json[i], value[i], place + "[" + std::to_string(i) + "]");
  } else {
    list_keys(value, [&](const char* key, auto& field) { read(member(json, key, place), field, place + "." + key); });
  }
}

/// The launcher reads the arguments at these offsets, and divides by these numbers.
void validate(const Kernel& kernel) {
  const auto check = [&](bool holds, const std::string& name, const char* expectation) {
    if (!holds) require(false, "'" + name + "' of kernel '" + kernel.name + "'", expectation);
  };
  const auto check_inside = [&](const std::string& name, std::uint64_t offset, std::uint64_t size) {
    const auto holds_it = [&](const Param& param) {
      return param.offset <= offset && offset + size <= std::uint64_t{param.offset} + param.size;
    };
    check(std::ranges::any_of(kernel.params, holds_it), name, "lie inside a parameter");
  };
  const auto check_extents = [&](const std::optional<Extents>& extents, const char* name) {
    check(!extents || std::ranges::count(*extents, 0U) == 0, name, "have no extent of 0");
  };

  check(kernel.contract.rank <= 3, "rank", "be at most 3");
  check_extents(kernel.contract.block, "block");
  check_extents(kernel.cluster, "cluster");
  for (const Param& param : kernel.params) {
    check(std::has_single_bit(param.alignment), param.name, "be aligned to a power of two");
    check(std::in_range<std::uint32_t>(std::uint64_t{param.offset} + param.size), param.name, "end below 2^32");
  }
  for (const Scalar& scalar : kernel.scalars) check_inside(scalar.name, scalar.offset, scalar.size);
  for (const Region& region : kernel.regions) {
    check(std::has_single_bit(region.element_alignment), region.name, "be aligned to a power of two");
    check_inside(region.name, region.offset, sizeof(std::uint64_t));
    if (region.length_offset) check_inside(region.name, *region.length_offset, sizeof(std::uint64_t));
  }
}

Json parse(std::string_view text) {
  const auto limit_nesting = [](int depth, Json::parse_event_t, Json&) {
    if (depth > kMaxNesting) throw std::invalid_argument("the manifest is nested too deeply");
    return true;
  };
  try {
    return Json::parse(text, limit_nesting);
  } catch (const Json::exception& error) {
    throw std::invalid_argument(std::string("the manifest is not JSON: ") + error.what());
  }
}

}  // namespace

std::string to_json(const Manifest& manifest) {
  Manifest copy = manifest;  // The lists of keys serve reading too, so they take nothing const.
  return write(copy).dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Manifest from_json(std::string_view text) {
  const Json json = parse(text);
  int format = 0;
  read(member(json, "format", "manifest"), format, "manifest.format");
  if (format < 1 || format > kFormat) {
    throw std::invalid_argument("the manifest has format " + std::to_string(format) +
                                ", and this release of oxide reads formats 1 to " + std::to_string(kFormat));
  }
  Manifest manifest;
  read(json, manifest, "manifest");
  for (const Kernel& kernel : manifest.kernels) validate(kernel);
  return manifest;
}

std::string_view to_string(Access access) { return spellings(access).at(static_cast<std::size_t>(access)); }
std::string_view to_string(ParamKind kind) { return spellings(kind).at(static_cast<std::size_t>(kind)); }
std::string_view to_string(Verdict verdict) { return spellings(verdict).at(static_cast<std::size_t>(verdict)); }

}  // namespace oxide::manifest
