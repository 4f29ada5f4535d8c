// Sorting by place in the source.
#pragma once

#include <clang/Basic/SourceManager.h>

#include <map>
#include <vector>

namespace oxide::frontend {

/// Items at one place keep their order.
template <class Item, class Locate>
void sort_by_source(std::vector<Item>& items, const clang::SourceManager& sources, Locate locate) {
  const auto is_before = [&](clang::SourceLocation left, clang::SourceLocation right) {
    return sources.isBeforeInTranslationUnit(left, right);
  };
  std::multimap<clang::SourceLocation, Item, decltype(is_before)> sorted(is_before);
  for (Item& item : items) sorted.emplace(locate(item), std::move(item));
  items.clear();
  for (auto& [where, item] : sorted) items.push_back(std::move(item));
}

}  // namespace oxide::frontend
