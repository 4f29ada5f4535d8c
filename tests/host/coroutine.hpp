// The least that `co_await` needs.
#pragma once

#include <coroutine>
#include <future>

namespace oxide::test {

template <class Value>
struct Coroutine {
  struct promise_type {
    std::promise<Value> promise;

    Coroutine get_return_object() { return {promise.get_future()}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_value(Value value) { promise.set_value(std::move(value)); }
    void unhandled_exception() { promise.set_exception(std::current_exception()); }
  };

  std::future<Value> result;
};

}  // namespace oxide::test
