#pragma once

#include <llvm/Support/ThreadPool.h>

#include <future>
#include <vector>

namespace oxide::cli {

/// Calls `work` with each item, on all cores. When all have ended, throws the first item's exception if there is one.
template <class Items, class Work>
void for_each_in_parallel(Items& items, const Work& work) {
  llvm::DefaultThreadPool pool;
  std::vector<std::shared_future<void>> results;
  results.reserve(items.size());
  for (auto& item : items) results.push_back(pool.async([&] { work(item); }));
  pool.wait();
  for (const auto& result : results) result.get();
}

}  // namespace oxide::cli
