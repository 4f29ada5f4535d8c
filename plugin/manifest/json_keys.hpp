// The JSON keys of each part of the model. Reading and writing both follow these lists, and schema.json repeats them.
#pragma once

#include <array>
#include <string_view>

#include "manifest/model.hpp"

namespace oxide::manifest {

/// Indexed by enumerator.
constexpr auto spellings(Access) { return std::to_array<std::string_view>({"read", "write"}); }
constexpr auto spellings(ParamKind) {
  return std::to_array<std::string_view>({"value", "slice", "disjoint_slice", "view", "tma"});
}
constexpr auto spellings(Verdict) {
  return std::to_array<std::string_view>({"proved", "trusted", "unproven", "fault"});
}

// Reading requires every key, so a key that is new in a later format needs a default for the earlier ones.

void list_keys(Param& param, auto&& key) {
  key("name", param.name);
  key("kind", param.kind);
  key("type", param.type);
  key("access", param.access);
  key("offset", param.offset);
  key("size", param.size);
  key("alignment", param.alignment);
}

void list_keys(Scalar& scalar, auto&& key) {
  key("name", scalar.name);
  key("offset", scalar.offset);
  key("size", scalar.size);
  key("signed", scalar.is_signed);
}

void list_keys(Region& region, auto&& key) {
  key("name", region.name);
  key("access", region.access);
  key("offset", region.offset);
  key("length_offset", region.length_offset);
  key("element_size", region.element_size);
  key("element_alignment", region.element_alignment);
}

void list_keys(Clause& clause, auto&& key) {
  key("condition", clause.condition);
  key("reason", clause.reason);
}

void list_keys(Contract& contract, auto&& key) {
  key("rank", contract.rank);
  key("block", contract.block);
  key("expects", contract.expects);
  key("inferred", contract.inferred);
}

void list_keys(LaunchBounds& bounds, auto&& key) {
  key("max_threads", bounds.max_threads);
  key("min_blocks", bounds.min_blocks);
}

void list_keys(UnsafeRegion& region, auto&& key) {
  key("line", region.line);
  key("reason", region.reason);
}

void list_keys(Kernel& kernel, auto&& key) {
  key("name", kernel.name);
  key("symbol", kernel.symbol);
  key("doc", kernel.doc);
  key("params", kernel.params);
  key("scalars", kernel.scalars);
  key("regions", kernel.regions);
  key("launch_bounds", kernel.launch_bounds);
  key("cluster", kernel.cluster);
  key("cooperative", kernel.cooperative);
  key("writes_globals", kernel.writes_globals);
  key("contract", kernel.contract);
  key("verdict", kernel.verdict);
  key("unsafe", kernel.unsafe);
  key("remaining_checks", kernel.remaining_checks);
}

void list_keys(Field& field, auto&& key) {
  key("name", field.name);
  key("offset", field.offset);
}

void list_keys(Type& type, auto&& key) {
  key("name", type.name);
  key("header", type.header);
  key("size", type.size);
  key("alignment", type.alignment);
  key("fields", type.fields);
}

void list_keys(Constant& constant, auto&& key) {
  key("name", constant.name);
  key("symbol", constant.symbol);
  key("doc", constant.doc);
  key("type", constant.type);
  key("count", constant.count);
  key("size", constant.size);
}

void list_keys(Manifest& manifest, auto&& key) {
  key("kernels", manifest.kernels);
  key("types", manifest.types);
  key("constants", manifest.constants);
}

}  // namespace oxide::manifest
